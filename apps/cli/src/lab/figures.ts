/** Draws the figures of any lab from the styles that it declares: a column for each variant. */
import { stripVTControlCharacters } from 'node:util';
import type { Figures, MetricStyle, VariantResult } from '@doorbuster/contracts';
import { formatFigure, spokenName } from '@doorbuster/formatting';
import {
  describeRange,
  fullScale,
  isAlarming,
  numbersIn,
  partsOf,
  shownMetrics,
  spreadOf,
} from '@doorbuster/formatting/labs';
import { drawBar } from '../terminal/bar.js';
import { colors } from '../terminal/colors.js';

const INDENT = '  ';
const GAP = '   ';
const NUMBER_WIDTH = 8;
const MIN_COLUMN_WIDTH = 26;

type Cell = (variant: VariantResult, width: number) => string;
/** A heading has no cells. */
type Row = { label: string; cell?: Cell };

/** Variants that do not fit side by side continue in another table, with bars to the same scale. */
export function drawFigures(result: Figures, width: number): string[] {
  const rows = rowsOf(result);
  const labelWidth = Math.max(...rows.map(({ label, cell }) => (cell ? label.length : 0)));
  const available = width - labelWidth;
  const fitting = Math.max(1, Math.floor(available / (MIN_COLUMN_WIDTH + GAP.length)));
  const perTable = Math.min(fitting, result.variants.length);
  const columnWidth = Math.floor(available / perTable) - GAP.length;

  const lines: string[] = [];
  for (let first = 0; first < result.variants.length; first += perTable) {
    const variants = result.variants.slice(first, first + perTable);
    const line = ({ label, cell }: Row): string => {
      const cells = variants.map((each) => pad(cell?.(each, columnWidth) ?? '', columnWidth));
      return [pad(label, labelWidth), ...cells].join(GAP).trimEnd();
    };
    lines.push(
      '',
      line({ label: '', cell: ({ name }) => colors.bold(spokenName(name).toUpperCase()) }),
      line({ label: '', cell: () => colors.dim('─'.repeat(columnWidth)) }),
      ...rows.map(line),
    );
  }
  return lines;
}

function rowsOf(result: Figures): Row[] {
  const rows: Row[] = [];
  let section: string | undefined;
  for (const [metric, style] of shownMetrics(result)) {
    if (style.section !== section) rows.push({ label: colors.bold(style.section) });
    section = style.section;

    const { bars } = style;
    const parts = partsOf(result, metric);
    // With bars, each part of a series gets a row. Without, the parts share one.
    for (const part of bars && parts.length > 0 ? parts : [undefined]) {
      const cell: Cell = ({ metrics }, width) => {
        const figure = metrics[metric] ?? null;
        if (!bars) return numbersCell(numbersIn(figure), style, width);
        const value = typeof figure === 'number' ? figure : (figure?.[part!] ?? null);
        return barCell(value, style, fullScale(result, bars), width);
      };
      rows.push({ label: INDENT + (part ?? style.label), cell });
      const range = (variant: VariantResult): string =>
        describeRange(spreadOf(variant, metric, part), style);
      if (result.variants.some(range))
        rows.push({ label: '', cell: (each) => colors.dim(range(each)) });
    }
  }
  return rows;
}

function numbersCell(values: number[], style: MetricStyle, width: number): string {
  if (values.length === 0) return number(null, style, NUMBER_WIDTH);
  const each = Math.min(NUMBER_WIDTH, Math.floor((width + 1) / values.length) - 1);
  return values.map((value, index) => number(value, style, index ? each : NUMBER_WIDTH)).join(' ');
}

function barCell(value: number | null, style: MetricStyle, scale: number, width: number): string {
  const figure = number(value, style, NUMBER_WIDTH);
  if (!value) return figure;
  const bar = drawBar(value / scale, width - widthOf(figure) - 1);
  return `${figure} ${isAlarming(value, style) ? colors.red(bar) : colors.cyan(bar)}`;
}

function number(value: number | null, style: MetricStyle, width: number): string {
  const text = formatFigure(value, style.unit).padStart(width);
  return value !== null && isAlarming(value, style) ? colors.red(text) : text;
}

export const widthOf = (text: string): number => stripVTControlCharacters(text).length;
export const pad = (text: string, width: number): string =>
  text + ' '.repeat(Math.max(0, width - widthOf(text)));
