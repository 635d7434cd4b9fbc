/** The options that say how to read a log. `traffic` and `lab --traffic` both have them. */
import { DATE_ORDERS, type LogOptions } from '@doorbuster/diagnosis/traffic';
import { parseChoice } from '../terminal/parse-choice.js';

export const LOG_FLAGS: Record<keyof LogOptions, [value: string, summary: string]> = {
  key: ['column', 'the column or JSON field with the key, if it has no usual name'],
  time: ['column', 'the column or JSON field with the time, or none'],
  pattern: ['regex', "count only what matches, with its groups as the key: '^/products/(\\d+)'"],
  dates: ['order', `how to read 01/02/2026: ${DATE_ORDERS.join(', ')}`],
};

export type TypedLogOptions = Partial<Record<keyof LogOptions, string>>;

export function parseLogOptions({ key, time, pattern, dates }: TypedLogOptions): LogOptions {
  return {
    key,
    time,
    pattern: pattern === undefined ? undefined : new RegExp(pattern),
    dates: dates === undefined ? undefined : parseChoice('date order', DATE_ORDERS, dates),
  };
}
