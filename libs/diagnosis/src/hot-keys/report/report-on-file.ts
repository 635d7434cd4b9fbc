import { formatFigure } from '@doorbuster/formatting';
import { openInput, type OnProgress } from '../../input/index.js';
import { readMonitorFile, type FileMeasurements } from '../measure/read-monitor-file.js';
import { buildReport } from './build-report.js';
import type { HotKeyReport, ReportOptions } from './report.js';

/** With more of its lines skipped, a file may have had a hot key in them. */
const MAX_SKIPPED_SHARE = 0.05;

export type FileReport = HotKeyReport & Pick<FileMeasurements, 'maxError' | 'skipped'>;

/** `-` is standard input. */
export async function reportOnFile(
  path: string,
  options: ReportOptions,
  onProgress?: OnProgress,
): Promise<FileReport> {
  const input = await openInput(path, onProgress);
  const measured = await readMonitorFile(input);
  const { commands, maxError, exactKeys, isSampled, skipped } = measured;
  if (commands === 0) {
    throw new Error(
      `${input.name} has no line of MONITOR, such as 1735689600.123456 [0 10.0.0.7:51234] "GET" "key". ` +
        'For an access log, use doorbuster traffic',
    );
  }

  const lost =
    skipped.first &&
    `${formatFigure(skipped.count)} skipped, first line ${skipped.first.line}: ${skipped.first.cause}`;
  const isMuchLost = skipped.count > 1 && skipped.count > MAX_SKIPPED_SHARE * commands;
  const method = [
    maxError === 0
      ? 'The count of each key is exact.'
      : `There are too many keys to keep, so a key's count may be too low by up to ${formatFigure(maxError)}.`,
    maxError > 0 && exactKeys > 0 && `The first ${formatFigure(exactKeys)} by commands are exact.`,
    isSampled &&
      'The shares of families and hash tags are from a random sample, within about 1 point.',
    'Bytes are those of the requests alone. A file shows no replies, no CPU time and no misses.',
    lost && !isMuchLost && `Lines: ${lost}.`,
  ].filter((line) => typeof line === 'string');

  const { seconds } = measured.shards[0]!;
  const setting = {
    target: path === '-' ? input.name : path,
    examined: `saved MONITOR output, ${formatFigure(commands)} lines over ${formatFigure(seconds)} s`,
    gaps: lost && isMuchLost ? [{ node: input.name, step: 'read' as const, reason: lost }] : [],
    method,
  };
  return { ...buildReport(measured, setting, options), maxError, skipped };
}
