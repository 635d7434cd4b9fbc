/**
 * One JSON object per line. A nested field has a name such as `request.uri`. If the key is inside a
 * list, as in `{"session": 1, "events": [{"aid": 7, "ts": …}, …]}`, each item is one request.
 */
import { readLines } from '../../input/index.js';
import type { Requests } from '../requests.js';
import { Columns } from './columns.js';
import { firstLines, type Format, type LogOptions } from './format.js';

const MAX_DEPTH = 8;
const MAX_FIELDS = 1000;

type Fields = Record<string, unknown>;
type Sample = { path: string[]; values: string[] };

export const jsonLines: Format = {
  name: 'JSON Lines',
  recognises: (lines) =>
    /^(\[\s*)?\{|^\[$/.test(lines[0]!) ||
    lines.filter((line) => line.startsWith('{')).length > lines.length / 2,

  async read(input, requests, options) {
    const firstRecords = firstLines(input).map(parse).filter(isObject);
    let reader: RecordReader | undefined;
    const skipped = await readLines(input.chunks, (bytes, start, end, line) => {
      const text = bytes.toString('utf8', start, end);
      const record = parse(text);
      if (record) {
        reader ??= new RecordReader([record, ...firstRecords], requests, options);
        return reader.add(record, line);
      }
      if (!reader && /^\[\s*(\{|$)|^\{$/.test(text)) {
        throw new Error(
          "this is one JSON document. Write one object per line, as jq -c '.[]' does",
        );
      }
      return 'it is not a JSON object';
    });
    return { skipped, columns: reader?.columns.names };
  },
};

class RecordReader {
  readonly columns: Columns;
  private readonly paths: string[][];
  private readonly keyPath: string[];
  /** From the record down to the key that is being read. */
  private readonly nodes: unknown[] = [];

  constructor(firstRecords: Fields[], requests: Requests, options: LogOptions) {
    const samples = sampleFields(firstRecords);
    const names = samples.map(({ path }) => path.join('.'));
    this.columns = new Columns(names, (field) => samples[field]!.values, requests, options);
    this.paths = samples.map(({ path }) => path);
    this.keyPath = this.paths[this.columns.key]!;
  }

  /** Returns the cause if a request in it cannot be counted. */
  add(found: unknown, line: number, depth = 0): string | void {
    if (!Array.isArray(found)) return this.addOne(found, line, depth);
    return found.map((item) => this.addOne(item, line, depth)).find(Boolean);
  }

  private addOne(node: unknown, line: number, depth: number): string | void {
    const { keyPath } = this;
    this.nodes[depth] = node;
    if (depth < keyPath.length) return this.add(childOf(node, keyPath[depth]!), line, depth + 1);
    if (typeof node === 'number' && Math.abs(node) > Number.MAX_SAFE_INTEGER) {
      return 'its key is a number too large to be exact. Put it in quotes';
    }
    return this.columns.add(this.textAt, line);
  }

  /** A field is read from where its path leaves the key's path. */
  private readonly textAt = (field: number): string => {
    const path = this.paths[field]!;
    let depth = 0;
    while (depth < path.length && path[depth] === this.keyPath[depth]) depth++;
    let node = this.nodes[depth];
    while (depth < path.length) node = childOf(node, path[depth++]!);
    return textOf(node);
  };
}

function sampleFields(records: Fields[]): Sample[] {
  const samples = new Map<string, Sample>();
  function visit(found: unknown, path: string[]): void {
    for (const node of [found].flat()) {
      if (isObject(node) && path.length < MAX_DEPTH) {
        for (const [name, child] of Object.entries(node)) visit(child, [...path, name]);
      } else if (textOf(node)) {
        const name = path.join('.');
        if (!samples.has(name) && samples.size < MAX_FIELDS)
          samples.set(name, { path, values: [] });
        samples.get(name)?.values.push(textOf(node));
      }
    }
  }
  visit(records, []);
  return [...samples.values()];
}

function parse(line: string): Fields | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Fields) : undefined;
  } catch {
    return undefined;
  }
}

const isObject = (node: unknown): node is Fields =>
  typeof node === 'object' && node !== null && !Array.isArray(node);
const childOf = (node: unknown, name: string): unknown => (isObject(node) ? node[name] : undefined);
const textOf = (node: unknown): string =>
  typeof node === 'string' || typeof node === 'number' ? String(node).trim() : '';
