/**
 * Counts keys in fixed memory. The counts are exact until the table is full. Then the rarest keys
 * are dropped to free half of it (lossy counting), as often as needed.
 *
 * Guarantee: a key's true count is between `count` and `count + maxMissed`, and a key that is not
 * in the table came at most `maxError` times. A busy key is never dropped, so its count stays exact
 * if it was there before the first drop.
 * Not guaranteed: the sums of a key that was dropped and came back. They start again from zero.
 */
import { KeyTable } from './key-table.js';

const BATCH_SIZE = 256;

export interface CounterOptions {
  /** How many further figures are added up for each key, such as its writes and its bytes. */
  sums?: number;
  /** Each key takes 32 bytes, and 8 for each sum, besides its own bytes. */
  maxKeys?: number;
  /** For all keys together, with up to 7 more for each. One key may have half of it. */
  maxBytes?: number;
}

export interface CountedKey {
  key: Buffer;
  /** The same as long as the key is in the table, and never given to another key. */
  id: number;
  count: number;
  /** How often the key may have come before it was last added. At 0, its figures are exact. */
  maxMissed: number;
  sums: number[];
}

export class KeyCounter {
  /** The sum of all true counts. */
  total = 0;
  /** No count is too low by more than this. It is 0 while all keys fit. */
  maxError = 0;
  /** Each sum over all keys. These are always exact. */
  readonly sumTotals: Float64Array;
  private readonly table: KeyTable;
  private readonly counts: Float64Array;
  private readonly missed: Uint32Array;
  /** In ascending order. */
  private readonly ids: Uint32Array;
  private readonly sums: Float64Array[];
  private readonly entries = new Int32Array(BATCH_SIZE);
  private nextId = 0;
  private sizeWhenFull = 0;

  constructor({ sums = 0, maxKeys = 2 ** 20, maxBytes = 32 * 2 ** 20 }: CounterOptions = {}) {
    this.table = new KeyTable(maxKeys, maxBytes);
    this.counts = new Float64Array(maxKeys);
    this.missed = new Uint32Array(maxKeys);
    this.ids = new Uint32Array(maxKeys);
    this.sums = Array.from({ length: sums }, () => new Float64Array(maxKeys));
    this.sumTotals = new Float64Array(sums);
  }

  /** The number of keys in the table. While `maxError` is 0, that is all distinct keys. */
  get size(): number {
    return this.table.size;
  }

  /** There were at least this many distinct keys. */
  get minDistinct(): number {
    return Math.max(this.size, this.sizeWhenFull);
  }

  /** Counts a key once. Returns its entry, from 0 to `size` - 1, valid until the next `add`. */
  add(bytes: Uint8Array, start: number, end: number): number {
    if (this.table.queued > 0) throw new Error('Call flush before add');
    this.enqueue(bytes, start, end);
    this.countQueued();
    return this.entries[0]!;
  }

  /**
   * A faster `add`, which counts keys in batches. If it returns false, it has not taken the key:
   * call `flush`, and try again.
   */
  enqueue(bytes: Uint8Array, start: number, end: number): boolean {
    const { table } = this;
    if (table.queued === BATCH_SIZE) return false;
    if (table.enqueue(bytes, start, end)) return true;
    if (table.queued > 0) return false;
    this.dropRareKeys();
    if (table.enqueue(bytes, start, end)) return true;
    throw new RangeError(`A key of ${end - start} bytes is too long to count`);
  }

  /** Counts the queued keys, and returns their ids in order. The list is valid until the next call. */
  flush(): Int32Array {
    const { entries, ids } = this;
    const count = this.countQueued();
    for (let index = 0; index < count; index++) entries[index] = ids[entries[index]!]!;
    return entries.subarray(0, count);
  }

  addToSum(entry: number, sum: number, amount: number): void {
    this.sums[sum]![entry]! += amount;
    this.sumTotals[sum]! += amount;
  }

  at(entry: number): CountedKey {
    return {
      key: Buffer.from(this.table.keyOf(entry)),
      id: this.ids[entry]!,
      count: this.counts[entry]!,
      maxMissed: this.missed[entry]!,
      sums: this.sums.map((sum) => sum[entry]!),
    };
  }

  /** The key with an id, as UTF-8 text. Undefined if it has been dropped. */
  nameOf(id: number): string | undefined {
    let [first, last] = [0, this.size - 1];
    while (first <= last) {
      const middle = (first + last) >> 1;
      if (this.ids[middle] === id) return this.table.keyOf(middle).toString();
      if (this.ids[middle]! < id) first = middle + 1;
      else last = middle - 1;
    }
    return undefined;
  }

  /** The keys with the highest counts, or the highest of one sum. Ties are in order of arrival. */
  top(limit: number, bySum?: number): CountedKey[] {
    const figures = bySum === undefined ? this.counts : this.sums[bySum]!;
    const best = (entries: number[]): number[] =>
      entries.sort((a, b) => figures[b]! - figures[a]! || a - b).slice(0, limit);
    let [entries, lowest]: [number[], number] = [[], -1];
    for (let entry = 0; entry < this.size; entry++) {
      if (figures[entry]! <= lowest || entries.push(entry) < 2 * limit) continue;
      entries = best(entries);
      lowest = figures[entries.at(-1)!]!;
    }
    return best(entries).map((entry) => this.at(entry));
  }

  private countQueued(): number {
    const { table, entries, counts } = this;
    const { queued } = table;
    table.lookUpQueued(entries);
    for (let index = 0; index < queued; index++) {
      const entry = entries[index]!;
      if (counts[entry]!++ > 0) continue;
      this.missed[entry] = this.maxError;
      this.ids[entry] = this.nextId++;
    }
    this.total += queued;
    return queued;
  }

  private dropRareKeys(): void {
    const { table, counts, missed, size } = this;
    this.sizeWhenFull = Math.max(this.sizeWhenFull, size);
    const kept = new Int32Array(size);
    let keptCount: number;
    for (let step = 1; ; step *= 2) {
      let room = 0;
      keptCount = 0;
      for (let entry = 0; entry < size; entry++) {
        if (counts[entry]! + missed[entry]! <= this.maxError && !this.isHeavy(entry)) continue;
        kept[keptCount++] = entry;
        room += table.roomOf(entry);
      }
      if (room <= 0.5) break;
      this.maxError += step;
    }

    const entries = kept.subarray(0, keptCount);
    table.retain(entries);
    for (const column of [counts, missed, this.ids, ...this.sums]) {
      for (let entry = 0; entry < keptCount; entry++) column[entry] = column[entries[entry]!]!;
      column.fill(0, keptCount);
    }
  }

  /** A rare key stays if it has much of a sum. Such keys take at most a quarter of the table. */
  private isHeavy(entry: number): boolean {
    const { sums, sumTotals } = this;
    for (let sum = 0; sum < sums.length; sum++) {
      const minShare = 4 * sums.length * this.table.roomOf(entry);
      if (sums[sum]![entry]! > minShare * sumTotals[sum]!) return true;
    }
    return false;
  }
}
