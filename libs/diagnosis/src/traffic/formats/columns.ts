/** Finds the key and the time among named columns, for every format that has them. */
import { printable } from '../../input/index.js';
import { NO_TIME, type Requests } from '../requests.js';
import type { LogOptions, Reading } from './format.js';
import { TimeReader } from './time-reader.js';

/** In order of preference, as `bare` writes them. */
const KEY_NAMES = `key csuristem path urlpath requestpath uri requesturi url requesturl request
  productid itemid sku stockcode aid product item page`.split(/\s+/);
const TIME_NAMES = `timestamp timestampms ts datetime eventtime timeiso8601 timelocal msec time
  date`.split(/\s+/);
/** A column with such a name may also hold a duration, so its values decide. */
const MAYBE_TIME = /time|date|(?:ed|_| )at$/i;
const CLOCK_ALONE = /^\d\d?:\d\d/;
const REQUEST_LINE = /^[A-Z]+ (\S+) HTTP\/[\d.]+$/;
const MAX_NAMES_SHOWN = 30;

/** `Product ID` and `product_id` are the same name. */
const bare = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** The place of the first wanted name, or -1. A field `a.b` also has the name `b`. */
function placeOf(names: string[], wanted: string[]): number {
  const spellings = [names, names.map((name) => name.split('.').at(-1)!)].map((all) =>
    all.map(bare),
  );
  const places = wanted.flatMap((name) => spellings.map((all) => all.indexOf(bare(name))));
  return places.find((place) => place >= 0) ?? -1;
}

export function placeOfKey(names: string[], { key }: LogOptions): number {
  return placeOf(names, key === undefined ? KEY_NAMES : [key]);
}

export class Columns {
  readonly key: number;
  /** None, one, or a date and a time of day. */
  readonly time: number[];
  readonly names: NonNullable<Reading['columns']>;
  private readonly times: TimeReader;

  /** `samplesOf` gives a column's values in the first rows. */
  constructor(
    names: string[],
    samplesOf: (column: number) => string[],
    private readonly requests: Requests,
    options: LogOptions,
  ) {
    this.key = placeOfKey(names, options);
    if (this.key < 0) throw missing(names, 'key', options.key);
    const filledOf = (column: number): string[] => samplesOf(column).filter(Boolean);
    this.time = placesOfTime(names, filledOf, options.time);
    this.times = new TimeReader(options.dates, this.time.slice(0, 1).flatMap(filledOf));
    const time = this.time.map((column) => names[column]).join(' and ');
    this.names = { key: names[this.key]!, time: time || null };
  }

  /** `valueOf` gives a column's value, trimmed. Returns the cause if the row cannot be counted. */
  add(valueOf: (column: number) => string, line: number): string | void {
    const key = valueOf(this.key);
    if (!key) return `it has no ${printable(this.names.key)}`;
    let second = NO_TIME;
    if (this.time.length > 0) {
      const text = this.time.map(valueOf).join(' ');
      if (!text) return `it has no ${printable(this.names.time!)}`;
      second = this.times.read(text, line);
      if (!second) return `"${printable(text, 60)}" is not a time such as 2026-01-31 10:05:03`;
    }
    return this.requests.addText(second, REQUEST_LINE.exec(key)?.[1] ?? key);
  }
}

function placesOfTime(
  names: string[],
  samplesOf: (column: number) => string[],
  asked: string | undefined,
): number[] {
  if (asked !== undefined && bare(asked) === 'none') return [];
  let place = placeOf(names, asked === undefined ? TIME_NAMES : [asked]);
  if (place < 0 && asked !== undefined) throw missing(names, 'time', asked);
  if (place < 0) {
    const holdsTimes = (column: number): boolean =>
      samplesOf(column)
        .slice(0, 20)
        .some((sample) => new TimeReader().canRead(sample));
    place = names.findIndex((name, column) => MAYBE_TIME.test(name) && holdsTimes(column));
  }
  if (place < 0) return [];
  const date = placeOf(names, ['date', 'day']);
  const needsDate = date >= 0 && date !== place && CLOCK_ALONE.test(samplesOf(place)[0] ?? '');
  return needsDate ? [date, place] : [place];
}

function missing(names: string[], option: 'key' | 'time', asked: string | undefined): Error {
  const problem =
    asked === undefined
      ? `no column has a usual name for the ${option}, such as path or product_id`
      : `there is no column "${printable(asked)}"`;
  const shown = names.filter(Boolean).slice(0, MAX_NAMES_SHOWN);
  const choices = shown.map((name) => printable(name, 40)).join(', ');
  return new Error(`${problem}. Name one of these with --${option}: ${choices}`);
}
