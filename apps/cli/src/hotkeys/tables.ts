/** The tables of a report, which the terminal and the HTML page draw in their own ways. */
import {
  printable,
  type Figures,
  type HotKeyReport,
  type KeyFigures,
  type ReportedKey,
} from '@doorbuster/diagnosis/hot-keys';
import { formatFigure } from '@doorbuster/formatting';

/** The rankings by bytes and by CPU time mostly repeat the first, so they are shorter. */
const SHORTER_BY = 3;

export interface Cell {
  text: string;
  /** From 0 to 1, for a cell that can have a bar. */
  share?: number;
}

export interface ReportTable {
  title: string;
  /** The first column has the names, and the table is sorted by the column `rankedBy`. */
  head: string[];
  rankedBy: number;
  rows: { cells: Cell[]; isAlerted: boolean }[];
}

/** A column is left out if no row has a value for it. */
type Column<Row> = [head: string, cellOf: (row: Row) => Cell | undefined];

const text = (value?: string | number): Cell | undefined =>
  value === undefined || value === '' ? undefined : { text: printable(String(value)) };
const figure = (
  value?: number | null,
  unit?: Parameters<typeof formatFigure>[1],
): Cell | undefined => (value === undefined ? undefined : { text: formatFigure(value, unit) });
const share = (value?: number): Cell | undefined =>
  value === undefined ? undefined : { text: formatFigure(value, '%'), share: value };

const SHARES: Column<Figures>[] = [
  ['Commands', (row) => share(row.share)],
  ['Bytes', (row) => share(row.bytesShare)],
  ['CPU', (row) => share(row.cpuShare)],
];
const RATES: Column<KeyFigures>[] = [
  ['Reads', (row) => figure(row.readsPerSecond, '/s')],
  ['Writes', (row) => figure(row.writesPerSecond, '/s')],
];
const TRAFFIC: Column<Figures> = ['Traffic', (row) => figure(row.bytesPerSecond, 'B/s')];
const KEY: Column<{ key: string }> = ['Key', (row) => text(row.key || '""')];
const PLACE: Column<ReportedKey>[] = [
  ['Db', (row) => text(row.database)],
  ['Slot', (row) => text(row.slot)],
  ['Node', (row) => text(row.node)],
];
const MOSTLY: Column<ReportedKey> = ['Mostly', (row) => text(row.commands[0]?.toUpperCase())];

export function tablesOf(report: HotKeyReport, top: number): ReportTable[] {
  const isByCpu = report.sharesFrom === 'cpu';
  const unknown = isByCpu ? ['Commands', 'Reads', 'Writes'] : [];
  const alerted = new Set(report.alerts.map(({ key }) => printable(key)));
  const table = <Row>(
    title: string,
    rankedBy: string,
    rows: Row[],
    all: Column<Row>[],
  ): ReportTable => {
    const columns = all.filter(
      ([name, cellOf]) => !unknown.includes(name) && rows.some((row) => cellOf(row)),
    );
    const head = columns.map(([name]) => name);
    return {
      title,
      head,
      rankedBy: head.indexOf(rankedBy),
      rows: rows.map((row) => {
        const cells = columns.map(([, cellOf]) => cellOf(row) ?? { text: '-' });
        return { cells, isAlerted: alerted.has(cells[0]!.text) };
      }),
    };
  };
  const rankedBy = (name: 'bytesShare' | 'cpuShare'): ReportedKey[] =>
    report.keys
      .filter((key) => key[name] !== undefined)
      .sort((a, b) => b[name]! - a[name]!)
      .slice(0, isByCpu ? top : Math.ceil(top / SHORTER_BY));
  const hasFamilies = report.families.some(({ keys }) => keys !== 1);

  return [
    table('Keys by commands', 'Commands', isByCpu ? [] : report.keys.slice(0, top), [
      KEY,
      ...SHARES,
      ...RATES,
      ...PLACE,
    ]),
    table('Keys by bytes', 'Bytes', rankedBy('bytesShare'), [
      KEY,
      ...SHARES,
      TRAFFIC,
      MOSTLY,
      PLACE[0]!,
    ]),
    table('Keys by CPU time', 'CPU', rankedBy('cpuShare'), [KEY, ...SHARES, MOSTLY, PLACE[0]!]),
    table('Families of keys', 'Commands', hasFamilies ? report.families.slice(0, top) : [], [
      ['Family', (row) => text(row.family || '""')],
      ...SHARES,
      ...RATES,
      ['Keys seen', (row) => figure(row.keys)],
    ]),
    table('Shards', 'Commands', report.nodes, [
      ['Primary', (row) => text(row.node)],
      ...SHARES,
      ['Rate', (row) => figure(row.perSecond, '/s')],
      TRAFFIC,
    ]),
    table('Slots, by CLUSTER SLOT-STATS', 'CPU', report.slots, [
      ['Slot', (row) => text(row.slot)],
      ['CPU', (row) => figure(row.cpuMs, 'ms')],
      ['Bytes', (row) => figure(row.bytes, 'B')],
    ]),
    table('Big keys', 'Size', report.bigKeys, [KEY, ['Size', (row) => figure(row.bytes, 'B')]]),
    table('Slow commands of the last minute', 'Time', report.slowKeys, [
      KEY,
      ['Command', (row) => text(row.command.toUpperCase())],
      ['Time', (row) => figure(row.ms, 'ms')],
    ]),
  ].filter(({ rows }) => rows.length > 0);
}

/** Such as `Redis 7.0.15, standalone. 1,200 commands on keys, 1,000 per second.` */
export function describeSample({ examined, count, perSecond }: HotKeyReport): string {
  const seen = `${formatFigure(count)} commands on keys, ${formatFigure(perSecond)} per second.`;
  return `${printable(examined)}.${count > 0 ? ` ${seen}` : ''}`;
}
