/** Reads a log of any known format, once. */
import type { CounterOptions } from '../counting/index.js';
import { printable, type Input } from '../input/index.js';
import { combinedLog, loadBalancerLog } from './formats/access-log.js';
import { cloudFrontLog } from './formats/cloudfront.js';
import { csv } from './formats/csv.js';
import { firstLines, type Format, type LogOptions, type Reading } from './formats/format.js';
import { jsonLines } from './formats/json-lines.js';
import { Requests } from './requests.js';

/** CSV is last, because the lines of the others have commas too. */
const FORMATS = [cloudFrontLog, jsonLines, combinedLog, loadBalancerLog, csv];
const LINES_TO_RECOGNISE = 100;
const MONITOR_LINE = /^\d+\.\d+ \[\d+ \S+\] "/;

export interface Log extends Reading {
  name: string;
  format: string;
  requests: Requests;
}

export function formatOf(input: Input): Format | undefined {
  const lines = firstLines(input).slice(0, LINES_TO_RECOGNISE);
  return lines.length > 0 ? FORMATS.find((format) => format.recognises(lines)) : undefined;
}

/** The log can be examined only inside `use`. Afterwards its temporary file is gone. */
export async function withLog<Result>(
  input: Input,
  options: LogOptions,
  use: (log: Log) => Result,
  limits?: CounterOptions,
): Promise<Result> {
  const name = printable(input.name);
  const requests = new Requests(options.pattern, limits);
  try {
    refuseOtherFiles(input);
    // A CSV file of one column has no delimiter to be recognised by.
    const format = formatOf(input) ?? csv;
    const reading = await format.read(input, requests, options);
    requests.flush();
    if (requests.keys.total === 0) throw new Error(whyEmpty(requests, reading));
    return use({ name, format: format.name, requests, ...reading });
  } catch (cause) {
    const { message } = cause as Error;
    throw message.startsWith('Cannot ') ? cause : new Error(`${name}: ${message}`, { cause });
  } finally {
    input.close();
    requests.times.close();
  }
}

function refuseOtherFiles(input: Input): void {
  const lines = firstLines(input);
  if (lines.length === 0) throw new Error('it is empty');
  // A log that was truncated while it was being written starts with zero bytes, and is still text.
  if (lines[0]!.replace(/^\0+/, '').includes('\0')) {
    throw new Error('this is not UTF-8 text. Save it as UTF-8, plain or gzipped');
  }
  if (lines.slice(0, 2).some((line) => MONITOR_LINE.test(line))) {
    throw new Error('this is the output of MONITOR. Read it with doorbuster hotkeys');
  }
}

function whyEmpty({ unmatched }: Requests, { skipped, columns }: Reading): string {
  if (unmatched > 0) return 'no request matches --pattern';
  if (!skipped.first) return 'it has no requests';
  const { line, cause } = skipped.first;
  const isTime = columns && cause.includes('is not a time');
  const advice = isTime ? '. Name another column with --time, or add --time none' : '';
  return `no line could be read. Line ${line}: ${cause}${advice}`;
}
