import { MAX_TRAFFIC_BYTES, type LabRequest, type TrafficFile } from '@doorbuster/contracts';
import { excerptOf, formatOf, openInput, withLog, type Input } from '@doorbuster/diagnosis/traffic';
import { formatFigure } from '@doorbuster/formatting';
import { withProgress } from '../terminal/progress.js';
import { parseLogOptions } from '../traffic/log-options.js';

const PLAN_NAME = /\.(ya?ml|[cm]?[jt]s)$/i;
const PLAN_TEXT = /(^|[{,])[ \t]*["']?(phases|journeys)["']?[ \t]*:|^(import|export) /im;
const LOG_NAME = /\.(log|csv|tsv|jsonl|ndjson|gz)$/i;

/**
 * Control may run where the file is not. So it gets the text of phases or of a k6 script, and the
 * busiest stretch of a log. The options that say how to read a log stay here.
 */
export function readTraffic(
  path: string,
  options: LabRequest['options'],
): Promise<Pick<LabRequest, 'traffic' | 'options'>> {
  return withProgress(async (onProgress) => {
    const input = await openInput(path, onProgress);
    if (!isLog(input)) return { traffic: textOf(input), options };
    const { key, time, pattern, dates, ...others } = options;
    const traffic = await withLog(input, parseLogOptions({ key, time, pattern, dates }), excerptOf);
    return { traffic, options: others };
  });
}

function isLog(input: Input): boolean {
  if (PLAN_NAME.test(input.name)) return false;
  if (LOG_NAME.test(input.name)) return true;
  return !PLAN_TEXT.test(input.head.toString()) && formatOf(input) !== undefined;
}

/** An input's head is longer than the limit, so it holds all of a file that is within it. */
function textOf(input: Input): TrafficFile {
  const { name, head } = input;
  input.close();
  if (head.length <= MAX_TRAFFIC_BYTES) return { name, text: head.toString() };
  const limit = formatFigure(MAX_TRAFFIC_BYTES, 'B');
  throw new Error(`${name} is no log of a known format, and is over the limit of ${limit}`);
}
