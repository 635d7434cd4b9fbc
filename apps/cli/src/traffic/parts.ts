/** The pieces that the report of a log is made of. */
import { formatFigure } from '@doorbuster/formatting';
import wrapAnsi from 'wrap-ansi';
import { drawBar } from '../terminal/bar.js';
import { colors } from '../terminal/colors.js';
import { textWidth } from '../terminal/output.js';

const BAR_WIDTH = 8;
const UNITS = Object.entries({ day: 86_400, hour: 3600, minute: 60, second: 1 });

export function printHeading(text: string): void {
  console.log(`\n${colors.bold(text)}\n`);
}

export function printNote(text: string): void {
  console.log(`\n${wrapAnsi(text, textWidth())}`);
}

/** `part` is from 0 to 1. */
export function barOf(part: number): string {
  return part > 0 ? colors.cyan(drawBar(part, BAR_WIDTH)) : '';
}

export function clockOf(iso: string): string {
  return iso.replace('T', ' ').replace('Z', '');
}

export function durationOf(seconds: number): string {
  const [unit, length] = UNITS.find(([, length]) => seconds >= length)!;
  const count = formatFigure(seconds / length);
  return `${count} ${unit}${count === '1' ? '' : 's'}`;
}
