/**
 * The second and the key's id of every request, in the order of the file. A log is read only once
 * and its lines are in any order, so all questions about time are answered from here afterwards.
 * Full blocks go to a temporary file, which takes 8 bytes per request and holds no text.
 */
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Seconds since 1970, both included. */
export type Span = { first: number; last: number };

export class Spool implements Span {
  first = Infinity;
  last = -Infinity;
  /** Pairs of a second and an id. */
  private readonly block: Uint32Array;
  private used = 0;
  private blockSpan: Span = { first: Infinity, last: -Infinity };
  private readonly storedSpans: Span[] = [];
  private file?: number;

  constructor(requestsPerBlock = 2 ** 18) {
    this.block = new Uint32Array(2 * requestsPerBlock);
  }

  get isEmpty(): boolean {
    return this.first === Infinity;
  }

  add(second: number, id: number): void {
    if (this.used === this.block.length) this.store();
    this.block[this.used++] = second;
    this.block[this.used++] = id;
    const { blockSpan } = this;
    if (second < blockSpan.first) this.first = Math.min(this.first, (blockSpan.first = second));
    if (second > blockSpan.last) this.last = Math.max(this.last, (blockSpan.last = second));
  }

  /** Visits the requests of a span. Returns the first second with a request after it, or Infinity. */
  scan({ first, last }: Span, visit: (second: number, id: number) => void): number {
    let next = Infinity;
    const stored = new Uint32Array(this.file === undefined ? 0 : this.block.length);
    [...this.storedSpans, this.blockSpan].forEach((span, index) => {
      if (span.first > last) next = Math.min(next, span.first);
      if (span.first > last || span.last < first) return;
      const pairs = span === this.blockSpan ? this.block.subarray(0, this.used) : stored;
      if (pairs === stored) {
        readSync(this.file!, stored, 0, stored.byteLength, index * stored.byteLength);
      }
      for (let at = 0; at < pairs.length; at += 2) {
        const second = pairs[at]!;
        if (second > last) next = Math.min(next, second);
        else if (second >= first) visit(second, pairs[at + 1]!);
      }
    });
    return next;
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
  }

  private store(): void {
    try {
      this.file ??= openNameless();
      writeFileSync(this.file, this.block);
    } catch (cause) {
      const problem = `Cannot write a temporary file in ${tmpdir()}: ${(cause as Error).message}`;
      throw new Error(`${problem}. Set TMPDIR to another folder`, { cause });
    }
    this.storedSpans.push(this.blockSpan);
    this.blockSpan = { first: Infinity, last: -Infinity };
    this.used = 0;
  }
}

/** A file without a name disappears with the process, however that ends. */
function openNameless(): number {
  const path = join(tmpdir(), `doorbuster-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return file;
}
