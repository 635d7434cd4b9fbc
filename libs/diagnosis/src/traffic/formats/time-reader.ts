/**
 * Reads the times of one column, in the spellings that programs and spreadsheets write. A time
 * without a zone counts as UTC. Luxon needs microseconds for a date, so it sees each day only once.
 */
import { DateTime } from 'luxon';
import { printable } from '../../input/index.js';
import { MAX_SECOND } from '../requests.js';

export const DATE_ORDERS = ['day-first', 'month-first', 'year-first'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** Luxon's formats, for a date whose parts are separated by spaces. */
const CLEAR_FORMATS = ['yyyy M d', 'yyyyMMdd', 'yyyy MMM d'].concat(
  ['MMM', 'MMMM'].flatMap((month) => [`d ${month} yy`, `${month} d yy`]),
);
const ORDERED_FORMATS: Record<DateOrder, string> = {
  'day-first': 'd M yy',
  'month-first': 'M d yy',
  'year-first': 'yy MM dd',
};

const MAX_LENGTH = 80;
const MAX_DAYS_KEPT = 50_000;
/** Seconds since 1970, or their thousandths, millionths or billionths. */
const EPOCH = /^(\d{9,10}?)(?:\d{3}){0,3}(?:[.,]\d+)?$/;
const COMPACT = /^(\d{8})T?(\d\d)(\d\d)(\d\d)(?=Z?$)/;
const CLOCK =
  /^(.*?)(?<!\d)([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d|60)(?:[.,]\d+)?)?(?![\d:])\s*(?:([ap])\.?m\.?)?\s*(?:z|utc|gmt)?\s*(?:([+-])(\d\d?):?(\d\d)?)?(.*)$/i;
const FILLERS =
  /\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|t)\b|\b(?:at|of|utc)\b/gi;

export class TimeReader {
  /** The orders that fit every date so far. */
  private orders: readonly DateOrder[];
  private readonly days = new Map<string, number[]>();

  /** One date such as 31/01/2026 among the samples settles the order for all. */
  constructor(order?: DateOrder, samples: string[] = []) {
    this.orders = order ? [order] : DATE_ORDERS;
    for (const sample of samples) this.readingsOf(sample);
    this.days.clear();
  }

  /** Seconds since 1970, or NaN. Throws if the text could mean two days. */
  read(text: string, line: number): number {
    const [second = NaN, other] = this.readingsOf(text);
    if (other === undefined) return second > 0 && second <= MAX_SECOND ? second : NaN;
    const [one, another] = [second, other].map((each) =>
      DateTime.fromSeconds(each, { zone: 'utc', locale: 'en' }).toFormat('d MMMM yyyy'),
    );
    const options = this.orders.map((order) => `--dates ${order}`).join(' or ');
    throw new Error(
      `line ${line}: "${printable(text)}" can be ${one} or ${another}. Add ${options}`,
    );
  }

  canRead(text: string): boolean {
    return this.readingsOf(text).length > 0;
  }

  private readingsOf(text: string): number[] {
    if (text.length > MAX_LENGTH) return [];
    const epoch = EPOCH.exec(text);
    if (epoch) return [Number(epoch[1])];
    const clock = CLOCK.exec(text.includes(':') ? text : text.replace(COMPACT, '$1 $2:$3:$4'));
    if (!clock) return this.midnightsOf(text);

    const [, before, hour, minute, second = 0, half, sign, zoneHours, zoneMinutes = 0, after] =
      clock;
    const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
    const zone = sign ? Number(`${sign}1`) * (Number(zoneHours) * 60 + Number(zoneMinutes)) : 0;
    const sinceMidnight = (hours * 60 + Number(minute) - zone) * 60 + Number(second);
    return this.midnightsOf(after ? `${before} ${after}` : before!).map(
      (day) => day + sinceMidnight,
    );
  }

  private midnightsOf(date: string): number[] {
    let midnights = this.days.get(date);
    if (!midnights) {
      if (this.days.size === MAX_DAYS_KEPT) this.days.clear();
      this.days.set(date, (midnights = this.parse(date)));
    }
    return midnights;
  }

  private parse(date: string): number[] {
    const parts =
      date
        .replace(/\(.*\)/, '')
        .replace(FILLERS, ' ')
        .match(/\d+|\p{L}+/gu) ?? [];
    if (parts.length !== 1 && parts.length !== 3) return [];
    const as = (format: string): number =>
      DateTime.fromFormat(parts.join(' '), format, { zone: 'utc', locale: 'en-US' }).toSeconds();

    for (const format of CLEAR_FORMATS) {
      const midnight = as(format);
      if (!Number.isNaN(midnight)) return [midnight];
    }
    const fitting = this.orders.filter((order) => !Number.isNaN(as(ORDERED_FORMATS[order])));
    if (fitting.length > 0) this.orders = fitting;
    return [...new Set(fitting.map((order) => as(ORDERED_FORMATS[order])))];
  }
}
