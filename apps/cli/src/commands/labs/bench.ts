import { join } from 'node:path';
import {
  benches,
  runBenches,
  scenarios,
  type BenchResult,
  type Finding,
  type Rounds,
  type ScenarioResult,
} from '@doorbuster/bench';
import { formatFigure } from '@doorbuster/formatting';
import { Home } from '@doorbuster/native-stack';
import type { Command } from 'commander';
import { wholeNumberOption } from '../../terminal/number-option.js';
import { printJson, printTable } from '../../terminal/output.js';
import { parseChoice } from '../../terminal/parse-choice.js';

const UNITS = { perSecond: 'per second', perCpuSecond: 'per CPU second' };

function benchNamed(typed: string): string {
  return parseChoice('bench', Object.keys({ ...benches, ...scenarios }), typed);
}

export function define(command: Command): void {
  command
    .argument(
      '[names...]',
      `${Object.keys(benches).join(', ')}: all of these if none is named. ` +
        `Only by name: ${Object.keys(scenarios).join(', ')}`,
    )
    .option('--rounds <count>', 'measured rounds for each side', wholeNumberOption(1, 25), 3)
    .option('--seconds <count>', 'length of a round', wholeNumberOption(1, 60), 5)
    .option(
      '--megabytes <count>',
      'size of each of large-files',
      wholeNumberOption(1, 20_000),
      1000,
    )
    .option('--json', 'print JSON')
    .action(async (typed: string[], options: Rounds & { json?: true }) => {
      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      const results: (BenchResult | Finding)[] = [];
      await runBenches({
        ...options,
        names: typed.length > 0 ? typed.map(benchNamed) : Object.keys(benches),
        folder: join(new Home().path, 'bench'),
        report: (line) => console.error(line),
        signal: stop.signal,
        onBench: options.json ? (result) => results.push(result) : printBench,
        onScenario: options.json ? (result) => results.push(...findingsOf(result)) : printScenario,
      });
      if (options.json) printJson({ results });
    });
}

const findingsOf = ({ name, findings }: ScenarioResult): Finding[] =>
  findings.map((finding) => ({ ...finding, name: `${name}: ${finding.name}` }));

function printScenario({ name, sides, findings }: ScenarioResult): void {
  console.log();
  printTable(
    [name, ...sides, 'Ratio', 'Target', ''],
    findings.map(({ name, unit, ours, baseline, ratio, target, note = '' }) => [
      name,
      ...[ours, baseline].map((figure) => `${formatFigure(figure)} ${unit}`),
      ratio.toFixed(2),
      `${target}${ratio < target ? ', not met' : ''}`,
      note,
    ]),
  );
}

function printBench(result: BenchResult): void {
  const { name, against, judgedBy, target, ratio, spread, sides, details } = result;
  const times = (value: number): string => `${value.toFixed(1)}x`;
  console.log(`\n${name}: ${times(ratio)} as many ${UNITS[judgedBy]} as ${against}`);
  console.log(`Rounds went from ${spread.map(times).join(' to ')}. The target is ${target}x.\n`);
  printTable(
    ['', 'Per second', 'p99 (ms)', 'CPU each (µs)'],
    Object.entries(sides).map(([side, { perSecond, p99Ms, cpuMicroseconds }]) => [
      side,
      ...[perSecond, p99Ms, cpuMicroseconds].map((figure) => formatFigure(figure)),
    ]),
  );
  const { cpuByPart, cpuMicroseconds } = sides.ours!;
  const shares = Object.entries(cpuByPart)
    .filter(([, spent]) => spent >= cpuMicroseconds / 100)
    .sort(([, a], [, b]) => b - a)
    .map(([part, spent]) => `${part} ${formatFigure(spent)}`);
  console.log(`\nOurs, in µs: ${shares.join(', ')}`);
  for (const { name, value, atMost } of details) {
    const goal = atMost === undefined ? '' : `. The target is at most ${atMost}.`;
    const figure = Number.isInteger(value) ? formatFigure(value) : value.toPrecision(3);
    console.log(`${name}: ${figure}${goal}`);
  }
}
