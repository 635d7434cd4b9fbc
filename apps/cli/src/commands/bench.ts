import { join } from 'node:path';
import { benches, runBenches, type BenchResult } from '@doorbuster/bench';
import { formatFigure, sameWord } from '@doorbuster/contracts';
import { Home } from '@doorbuster/native-stack';
import type { Command } from 'commander';
import { wholeNumberOption } from '../number-option.js';
import { printJson, printTable } from '../output.js';

const UNITS = { perSecond: 'a second', perCpuSecond: 'a CPU second' };

function benchNamed(typed: string): string {
  const known = Object.keys(benches);
  const name = known.find((each) => sameWord(each, typed));
  if (!name) throw new Error(`There is no bench "${typed}". There are: ${known.join(', ')}`);
  return name;
}

export function define(command: Command): void {
  command
    .argument('[names...]', `${Object.keys(benches).join(', ')}; all of them if none is named`)
    .option('--rounds <count>', 'measured rounds for each side', wholeNumberOption(1, 25), 3)
    .option('--seconds <count>', 'length of a round', wholeNumberOption(1, 60), 5)
    .option('--json', 'print JSON')
    .action(async (typed: string[], options: { rounds: number; seconds: number; json?: true }) => {
      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      const results = await runBenches({
        ...options,
        names: typed.length > 0 ? typed.map(benchNamed) : Object.keys(benches),
        home: new Home(join(new Home().path, 'bench')),
        report: (line) => console.error(line),
        signal: stop.signal,
        onResult: options.json ? () => undefined : print,
      });
      if (options.json) printJson({ results });
    });
}

function print({ name, against, judgedBy, target, ratio, spread, sides }: BenchResult): void {
  const times = (value: number): string => `${value.toFixed(1)}x`;
  console.log(`\n${name}: ${times(ratio)} as many ${UNITS[judgedBy]} as ${against}`);
  console.log(`Rounds went from ${spread.map(times).join(' to ')}. The target is ${target}x.\n`);
  printTable(
    ['', 'A second', 'p99 (ms)', 'CPU each (µs)'],
    Object.entries(sides).map(([side, { perSecond, p99Ms, cpuMicroseconds }]) => [
      side,
      ...[perSecond, p99Ms, cpuMicroseconds].map((figure) => formatFigure(figure)),
    ]),
  );
}
