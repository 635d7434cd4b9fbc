/** A table with a header row, as a program or a spreadsheet saves it. */
import { Readable } from 'node:stream';
import Papa from 'papaparse';
import { MAX_LINE_BYTES, SkippedLines, type Input } from '../../input/index.js';
import { Columns, placeOfKey } from './columns.js';
import type { Format, LogOptions } from './format.js';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_TITLE_ROWS = 30;
const NUMBER_OR_TIME = /^[+-]?\d[\d\s.,:/TZ+-]*$/;

type Dialect = { delimiter: string; newline: '\n' | '\r' };

export const csv: Format = {
  name: 'CSV',
  recognises: (lines) =>
    DELIMITERS.some(
      (mark) => lines.filter((line) => line.includes(mark)).length > lines.length / 2,
    ),

  async read(input, requests, options) {
    const { dialect, rows, headerAt } = findHeader(input, options);
    const header = rows[headerAt]!;
    const samplesOf = (column: number): string[] =>
      rows.slice(headerAt + 1).map((row) => row[column] ?? '');
    const columns = new Columns(header, samplesOf, requests, options);
    const skipped = new SkippedLines();

    function add(cells: string[], line: number): string | void {
      const valueOf = (column: number): string => cells[column]?.trim() ?? '';
      const key = valueOf(columns.key);
      if (!key && cells.every((cell) => !cell.trim())) return;
      // Files that were joined repeat the header.
      if (key === columns.names.key && header.every((name, at) => name === valueOf(at))) return;
      if (cells.length > header.length && cells.slice(header.length).some((cell) => cell.trim())) {
        return `it has ${cells.length} cells, and the header has ${header.length}`;
      }
      return columns.add(valueOf, line);
    }

    let row = 0;
    await readRows(input, dialect, (cells, line) => {
      const cause = row++ > headerAt && add(cells, line);
      if (cause) skipped.add(line, cause);
    });
    return { skipped, columns: columns.names };
  },
};

/**
 * Titles and notes may come first. The header is the widest of the first rows that holds no number,
 * with whichever delimiter. A row that names the key's column is preferred to any other.
 */
function findHeader(
  { head }: Input,
  options: LogOptions,
): { dialect: Dialect; rows: string[][]; headerAt: number } {
  const text = head.toString();
  const newline = text.includes('\n') ? '\n' : '\r';
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const dialect: Dialect = { delimiter, newline };
    const rows = Papa.parse<string[]>(text, dialect).data.map((row) =>
      row.map((cell) => cell.trim()),
    );
    return rows.slice(0, MAX_TITLE_ROWS + 1).map((cells, headerAt) => {
      const hasNumber = cells.some((cell) => NUMBER_OR_TIME.test(cell));
      const namesKey = !hasNumber && placeOfKey(cells, options) >= 0;
      return {
        dialect,
        rows,
        headerAt,
        namesKey,
        width: hasNumber ? 0 : cells.filter(Boolean).length,
      };
    });
  });
  const [best] = candidates.sort(
    (a, b) => Number(b.namesKey) - Number(a.namesKey) || b.width - a.width,
  );
  if (best && (best.namesKey || best.width > 1)) return best;
  throw new Error(
    'this is no access log of nginx, Apache, an AWS load balancer or CloudFront, no JSON Lines, ' +
      'and no CSV with a header row that names a key such as path or product_id',
  );
}

async function readRows(
  { chunks }: Input,
  dialect: Dialect,
  onRow: (cells: string[], line: number) => void,
): Promise<void> {
  let line = 1;
  let bytesSinceRow = 0;
  // Where the rows after an open quote begin cannot be known, so they cannot be skipped either.
  const openQuote = (): Error =>
    new Error(`line ${line}: a quote is not closed, or the row is too long`);

  async function* texts(): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    for await (const chunk of chunks) {
      if (bytesSinceRow > MAX_LINE_BYTES) throw openQuote();
      bytesSinceRow += chunk.length;
      yield decoder.decode(chunk, { stream: true });
    }
    // Papa Parse allows spaces after a closing quote only in a row that is ended.
    yield dialect.newline;
  }

  const stream = Readable.from(texts(), { highWaterMark: 1 });
  await new Promise((complete, error) => {
    Papa.parse<string[]>(stream, {
      ...dialect,
      complete,
      error,
      step({ data: cells, errors }) {
        if (errors.length > 0) throw openQuote();
        onRow(cells, line);
        bytesSinceRow = 0;
        line += 1;
        for (const cell of cells) {
          if (cell.includes(dialect.newline)) line += cell.split(dialect.newline).length - 1;
        }
      },
    });
  }).finally(() => stream.destroy());
}
