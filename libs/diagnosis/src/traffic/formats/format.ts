import type { Input, SkippedLines } from '../../input/index.js';
import type { Requests } from '../requests.js';
import type { DateOrder } from './time-reader.js';

export interface LogOptions {
  /** The column or field that holds the key. */
  key?: string;
  /** The column or field that holds the time, or `none`. */
  time?: string;
  /** Only the requests that match count. The key is the match, or its groups if it has any. */
  pattern?: RegExp;
  dates?: DateOrder;
}

export interface Reading {
  skipped: SkippedLines;
  /** The columns that were read, if the format has columns. */
  columns?: { key: string; time: string | null };
}

export interface Format {
  name: string;
  /** Gets the first lines that are not blank. */
  recognises(lines: string[]): boolean;
  read(input: Input, requests: Requests, options: LogOptions): Promise<Reading>;
}

/** The lines of the input's head that are not blank. The last one may be cut short. */
export function firstLines({ head }: Input): string[] {
  return head
    .toString()
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
}
