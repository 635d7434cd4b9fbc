/** A comparison as text for a terminal. */
import { formatFigure, spokenName } from '@doorbuster/formatting';
import {
  describeCaveats,
  describeChange,
  describeRange,
  describeRuns,
  isWorthShowing,
  rowLabel,
  type ComparedFigure,
  type Comparison,
} from '@doorbuster/formatting/labs';
import wrapAnsi from 'wrap-ansi';
import { colors } from '../terminal/colors.js';
import { printTable, textWidth } from '../terminal/output.js';

const CONDITION_WIDTH = 40;

export function printComparison(comparison: Comparison): void {
  printTable(
    ['', ...comparison.runs.map(({ name }) => name)],
    describeRuns(comparison).map((row) => row.map((text) => wrapAnsi(text, CONDITION_WIDTH))),
  );
  for (const { names, figures } of comparison.variants) {
    console.log();
    const rows = figures.filter(isWorthShowing).flatMap((figure, index, all) => {
      const { section } = figure.style;
      const opens = section !== all[index - 1]?.style.section;
      return [...(opens ? [[colors.bold(section), '', '', '', '']] : []), rowOf(figure)];
    });
    printTable(['', ...names.map((name) => spokenName(name).toUpperCase()), 'Change', ''], rows);
  }
  console.log(`\n${wrapAnsi(describeCaveats(comparison), textWidth())}`);
}

function rowOf(figure: ComparedFigure): string[] {
  const { part, style, spreads, difference } = figure;
  const cells = spreads.map(
    (spread) =>
      `${formatFigure(spread?.median ?? null, style.unit)} ${colors.dim(describeRange(spread, style))}`,
  );
  const paint = difference === 'beyond the spread' ? colors.bold : colors.dim;
  const change = describeChange(figure).map((text) => text && paint(text));
  return [`  ${rowLabel(style, part)}`, ...cells, ...change];
}
