/**
 * The W3C extended format, which CloudFront writes with tabs and IIS with spaces. A `#Fields:` line
 * names the columns. Files that were joined have several, which may differ.
 */
import { readLines } from '../../input/index.js';
import { Columns } from './columns.js';
import type { Format } from './format.js';

const FIELDS = /^#Fields:\s*/i;

export const cloudFrontLog: Format = {
  name: 'CloudFront or other W3C log',
  recognises: (lines) => lines.some((line) => FIELDS.test(line)),

  async read(input, requests, options) {
    let names: string[] | undefined;
    let columns: Columns | undefined;
    let lastRead: Columns | undefined;
    const skipped = await readLines(input.chunks, (bytes, start, end, line) => {
      const text = bytes.toString('utf8', start, end);
      if (FIELDS.test(text)) [names, columns] = [text.replace(FIELDS, '').split(/\s+/), undefined];
      if (text.startsWith('#')) return;
      if (!names) return 'it comes before the #Fields line';

      const needed = columns && Math.max(columns.key, ...columns.time) + 1;
      const cells = text.split(text.includes('\t') ? '\t' : / +/, needed);
      const valueOf = (column: number): string =>
        cells[column] === '-' ? '' : (cells[column] ?? '');
      lastRead = columns ??= new Columns(names, (column) => [valueOf(column)], requests, options);
      return columns.add(valueOf, line);
    });
    return { skipped, columns: lastRead?.names };
  },
};
