/** A report for a terminal. The verdict and the alerts come last, where the eye is. */
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { printable, type Alert, type HotKeyReport } from '@doorbuster/diagnosis/hot-keys';
import wrapAnsi from 'wrap-ansi';
import { colors } from '../terminal/colors.js';
import { printTable, textWidth } from '../terminal/output.js';
import { locateReadme } from './readmes.js';
import { describeSample, tablesOf, type ReportTable } from './tables.js';

const BAR_WIDTH = 10;
const MAX_NAME_LENGTH = 64;
const PAINTS = { hot: colors.red, clear: colors.green, incomplete: colors.yellow };

export function printReport(report: HotKeyReport, top: number, isWatching = false): void {
  if (isWatching) console.clear();
  const time = isWatching ? ` at ${new Date(report.at).toLocaleTimeString()}` : '';
  console.log(
    `${colors.bold(printable(report.target))}${time}\n${wrapped(describeSample(report))}`,
  );

  for (const table of tablesOf(report, top)) {
    console.log(`\n${colors.bold(table.title)}`);
    printTable(
      table.head,
      table.rows.map((row) => drawRow(row, table.rankedBy)),
    );
  }
  printList('How this was measured', report.method, colors.dim);
  printList(
    'Not examined',
    report.gaps.map(({ message }) => message),
    colors.yellow,
  );
  for (const alert of report.alerts) console.log(`\n${drawAlert(alert)}`);
  console.log(`\n${colors.bold(PAINTS[report.verdict](wrapped(report.summary)))}`);
}

function drawRow({ cells, isAlerted }: ReportTable['rows'][number], rankedBy: number): string[] {
  const paint = isAlerted ? colors.red : String;
  return cells.map(({ text, share }, column) => {
    if (column === 0) return paint(printable(text, MAX_NAME_LENGTH));
    if (share === undefined) return text;
    const bar = column === rankedBy ? '█'.repeat(Math.round(share * BAR_WIDTH)) : '';
    return text.padStart(4) + (bar && ` ${paint(bar)}`);
  });
}

function printList(title: string, lines: string[], paint: (text: string) => string): void {
  if (lines.length === 0) return;
  console.log(`\n${colors.bold(title)}`);
  for (const line of lines) console.log(paint(`- ${wrapped(printable(line, Infinity), '  ')}`));
}

function drawAlert({ cause, key, node, evidence, remedy, lab, package: code }: Alert): string {
  const place = node && node !== key ? ` on ${printable(node)}` : '';
  return [
    `${colors.red(cause)}: ${colors.bold(printable(key))}${place}`,
    wrapped(evidence, '  '),
    wrapped(remedy, '  '),
    `See it:  ${colors.cyan(`doorbuster lab ${lab.name}`)}`,
    `Fix it:  ${code.name}, ${relative('.', fileURLToPath(locateReadme(code.readme)))}`,
  ].join('\n  ');
}

function wrapped(text: string, indent = ''): string {
  return wrapAnsi(text, textWidth() - indent.length).replaceAll('\n', `\n${indent}`);
}
