/**
 * The logs of web servers and load balancers. They are the largest, so they are read as bytes.
 *
 *   combined: 192.0.2.1 - - [17/May/2026:10:05:03 +0000] "GET /a?b HTTP/1.1" 200 …
 *   ALB:      h2 2026-05-17T10:05:03.186641Z app/… … "GET https://host:443/a?b HTTP/2.0" …
 *
 * In both, the request is the first quoted field after the time. A Classic Load Balancer writes the
 * same as an ALB, without the first field.
 */
import { readLines } from '../../input/index.js';
import { MAX_SECOND } from '../requests.js';
import type { Format } from './format.js';
import { TimeReader } from './time-reader.js';

const SPACE = 0x20;
const QUOTE = 0x22;
const MINUS = 0x2d;
const ZERO = 0x30;
const A = 0x41;
const Z = 0x5a;
const OPEN = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE = 0x5d;

/** How a format writes its time. The numbers are places in it. */
interface TimeLayout {
  /** Where the time starts in a line, or -1. */
  find(bytes: Buffer, start: number, end: number): number;
  dateLength: number;
  /** Without it, the time is in UTC. */
  zoneAt?: number;
  length: number;
}

export const combinedLog = accessLog(
  'nginx or Apache access log',
  /^[^"]*(?:"" )?\[\d\d\/\w{3}\/\d{4}(?::\d\d){3} [+-]\d{4}\][^"]*"/,
  {
    dateLength: '17/May/2026'.length,
    zoneAt: '17/May/2026:10:05:03 '.length,
    length: '17/May/2026:10:05:03 +0000'.length,
    find(bytes, start, end) {
      for (let at = start + 1; at + this.length < end; at++) {
        if (bytes[at - 1] === OPEN && bytes[at + this.length] === CLOSE) return at;
      }
      return -1;
    },
  },
);

export const loadBalancerLog = accessLog(
  'AWS load balancer log',
  /^(?:[a-z]\w* +)?\d{4}-\d\d-\d\dT[\d:.]+Z(?: +[^\s"]+){10} +"/,
  {
    dateLength: '2026-05-17'.length,
    length: '2026-05-17T10:05:03'.length,
    find(bytes, start, end) {
      const at =
        digitsAt(bytes, start) >= 0 ? start : afterSpaces(bytes, seek(bytes, start, end, SPACE));
      return at + this.length < end ? at : -1;
    },
  },
);

function accessLog(name: string, example: RegExp, layout: TimeLayout): Format {
  return {
    name,
    recognises: (lines) => lines.some((line) => example.test(line)),
    async read(input, requests, { key, time }) {
      if (key ?? time) {
        throw new Error('an access log has no columns. Choose a part of the URL with --pattern');
      }
      const secondAt = timeReaderFor(layout);
      const skipped = await readLines(input.chunks, (bytes, start, end, line) => {
        const timeAt = layout.find(bytes, start, end);
        const second = timeAt < 0 ? NaN : secondAt(bytes, timeAt, line);
        if (!(second > 0 && second <= MAX_SECOND)) return 'it has no valid time';

        const method = seek(bytes, timeAt + layout.length, end, QUOTE) + 1;
        let at = method;
        while (at < end && bytes[at]! >= A && bytes[at]! <= Z) at++;
        if (at === method || at >= end || bytes[at] !== SPACE) {
          return 'it has no request such as "GET /path"';
        }
        const url = afterSpaces(bytes, at);
        for (at = url; at < end && bytes[at] !== SPACE; at++) {
          if (bytes[at] === QUOTE && bytes[at - 1] !== BACKSLASH) break;
        }
        return at === url || at >= end
          ? 'its request is cut short'
          : requests.add(second, bytes, url, at);
      });
      return { skipped };
    },
  };
}

/** Most lines have the date of the line before, so only their clock has to be read. */
function timeReaderFor({
  dateLength,
  zoneAt,
}: TimeLayout): (bytes: Buffer, at: number, line: number) => number {
  const dates = new TimeReader('year-first');
  const lastDate = Buffer.alloc(dateLength);
  let midnight = NaN;
  return (bytes, at, line) => {
    for (let index = 0; index < dateLength; index++) {
      if (bytes[at + index] === lastDate[index]) continue;
      bytes.copy(lastDate, 0, at, at + dateLength);
      midnight = dates.read(lastDate.toString('latin1'), line);
    }
    const clock = at + dateLength + 1;
    let minutes = digitsAt(bytes, clock, 23) * 60 + digitsAt(bytes, clock + 3, 59);
    if (zoneAt) {
      const zone = digitsAt(bytes, at + zoneAt + 1) * 60 + digitsAt(bytes, at + zoneAt + 3);
      minutes += bytes[at + zoneAt] === MINUS ? zone : -zone;
    }
    return midnight + minutes * 60 + digitsAt(bytes, clock + 6, 60);
  };
}

/** A number of two digits, or NaN. */
function digitsAt(bytes: Buffer, at: number, max = 99): number {
  const ones = bytes[at + 1]! - ZERO;
  const value = (bytes[at]! - ZERO) * 10 + ones;
  return ones >= 0 && ones <= 9 && value >= 0 && value <= max ? value : NaN;
}

/** The place of the next such byte, or `end`. */
function seek(bytes: Buffer, at: number, end: number, byte: number): number {
  while (at < end && bytes[at] !== byte) at++;
  return at;
}

function afterSpaces(bytes: Buffer, at: number): number {
  while (bytes[at] === SPACE) at++;
  return at;
}
