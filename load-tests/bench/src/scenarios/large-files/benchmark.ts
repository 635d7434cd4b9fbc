import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { formatFigure } from '@doorbuster/formatting';
import { REPO_ROOT } from '@doorbuster/native-stack';
import { execa } from 'execa';
import type { Finding, ScenarioBenchmark } from '../../bench.js';
import { alternating, median } from '../../measure/compare.js';
import { accessLogLine, monitorLine, writeLines } from './files.js';

const TOP = 10;
const MAX_MEGABYTES = 300;
const FILES = [
  { command: 'traffic', lineOf: accessLogLine, awkField: 7 },
  { command: 'hotkeys', lineOf: monitorLine, awkField: 5 },
];
/** Makes Node print its peak memory, in KiB. */
const REPORT_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

type Run = { seconds: number; stdout: string; stderr: string };
type Report = { keys: { key: string; count?: number }[] };

export const largeFiles: ScenarioBenchmark = {
  summary: 'traffic and hotkeys on large files with millions of keys, against awk and sort',
  sides: ['Ours', 'awk and sort, or the limit'],
  async run({ folder, signal }, { rounds, megabytes }) {
    const file = join(folder, 'large-file');
    const timed = async (script: string): Promise<Run> => {
      const env = { LC_ALL: 'C', FILE: file, NODE: process.execPath, REPORT_MEMORY };
      const options = { env, cwd: REPO_ROOT, cancelSignal: signal };
      const { durationMs, stdout, stderr } = await execa('sh', ['-c', script], options);
      return { seconds: durationMs / 1000, stdout, stderr };
    };

    const findings: Finding[] = [];
    for (const { command, lineOf, awkField } of FILES) {
      await writeLines(file, megabytes * 1e6, lineOf, signal);
      const scripts = [
        // Through a pipe, so that Node is a new process and its peak memory is its own.
        `"$NODE" --import "$REPORT_MEMORY" doorbuster ${command} "$FILE" --json | cat`,
        `awk '{print $${awkField}}' "$FILE" | sort | uniq -c | sort -rn | awk 'NR <= ${TOP}; END {print NR}'`,
      ];
      const runs = (await alternating(scripts, rounds, timed)) as [Run[], Run[]];
      await rm(file);

      const distinct = compareTopKeys(runs[0][0]!, runs[1][0]!);
      const [ours, baseline] = runs.map((side) => median(side.map(({ seconds }) => seconds))) as [
        number,
        number,
      ];
      const peak = Math.max(
        ...runs[0].map(({ stderr }) => (Number(stderr.split('\n').at(-1)) * 1024) / 1e6),
      );
      const note = `${formatFigure(megabytes * 1e6, 'B')}, ${formatFigure(distinct)} keys, the same top ${TOP}`;
      findings.push(
        {
          name: `${command}, time`,
          unit: 's',
          ours,
          baseline,
          ratio: baseline / ours,
          target: 2,
          note,
        },
        {
          name: `${command}, peak memory`,
          unit: 'MB',
          ours: peak,
          baseline: MAX_MEGABYTES,
          ratio: MAX_MEGABYTES / peak,
          target: 1,
        },
      );
    }
    return findings;
  },
};

/** Throws unless both found the same. Returns the number of distinct keys. */
function compareTopKeys(ours: Run, awk: Run): number {
  if (!ours.stdout) throw new Error(ours.stderr);
  const { keys } = JSON.parse(ours.stdout) as Report;
  const lines = awk.stdout.split('\n');
  for (const [rank, line] of lines.slice(0, TOP).entries()) {
    const [count, key] = line.replaceAll('"', '').trim().split(' ');
    const found = keys[rank];
    if (found?.key !== key || (found?.count !== undefined && found.count !== Number(count))) {
      throw new Error(
        `At rank ${rank + 1} awk found ${line}, and we found ${JSON.stringify(found)}`,
      );
    }
  }
  return Number(lines.at(-1));
}
