/**
 * A hash table that numbers keys from 0, in the order in which they were added. All keys are in one
 * array, so a million of them are no work for the garbage collector. They are hashed, compared and
 * copied as words of four bytes. Each is stored as its length, and then its words.
 */
import { randomInt } from 'node:crypto';

export class KeyTable {
  size = 0;
  /** The keys that wait to be looked up. Their words and hashes follow those of the last entry. */
  queued = 0;
  private queueEnd = 0;
  private readonly words: Int32Array;
  /** The same memory as `words`. */
  private readonly bytes: Buffer;
  /** Entry n has the words from `starts[n]` to `starts[n + 1]`. */
  private readonly starts: Int32Array;
  private readonly hashes: Int32Array;
  /**
   * Open addressing, at most half full. The bits of `mask` hold the entry + 1, or 0 in a free
   * bucket. The other bits are those of the hash, which rule out most other keys at once.
   */
  private readonly buckets: Int32Array;
  private readonly mask: number;
  /** Random, because a site's visitors choose the keys in its log. */
  private readonly seed = randomInt(2 ** 30);
  /** Many keys in a row come from one buffer, so its view is kept. */
  private source?: Uint8Array;
  private view!: DataView;

  constructor(maxKeys: number, maxBytes: number) {
    this.words = new Int32Array(maxBytes >> 2);
    this.bytes = Buffer.from(this.words.buffer);
    this.starts = new Int32Array(maxKeys + 1);
    this.hashes = new Int32Array(maxKeys);
    this.buckets = new Int32Array(2 ** Math.ceil(Math.log2(2 * maxKeys)));
    this.mask = this.buckets.length - 1;
  }

  /** Copies a key to the end of the table, to be looked up later. False if there is no room. */
  enqueue(source: Uint8Array, start: number, end: number): boolean {
    const { queueEnd } = this;
    const place = this.size + this.queued;
    const next = queueEnd + 1 + ((end - start + 3) >> 2);
    if (place === this.hashes.length || next > this.words.length) return false;
    this.hashes[place] = this.writeAndHash(source, start, end, queueEnd);
    this.queueEnd = next;
    this.queued += 1;
    return true;
  }

  /** Empties the queue, adds its new keys, and writes the entry of each key to `entries`. */
  lookUpQueued(entries: Int32Array): void {
    const { buckets, mask, words, starts, hashes, size, queued } = this;
    // Waiting for memory is most of a lookup. In a loop this short, the CPU waits for many buckets
    // at the same time, and then has them in its cache.
    for (let index = 0; index < queued; index++) {
      entries[index] = buckets[hashes[size + index]! & mask]!;
    }
    for (let index = 0, first = starts[size]!; index < queued; index++) {
      const next = first + 1 + ((words[first]! + 3) >> 2);
      entries[index] = this.findOrAdd(hashes[size + index]!, first, next);
      first = next;
    }
    this.queued = 0;
    this.queueEnd = starts[this.size]!;
  }

  /** A view, which is valid until `retain`. */
  keyOf(entry: number): Buffer {
    const at = this.starts[entry]!;
    return this.bytes.subarray(4 * (at + 1), 4 * (at + 1) + this.words[at]!);
  }

  /** The part of the table that an entry takes, from 0 to 1. */
  roomOf(entry: number): number {
    const length = this.starts[entry + 1]! - this.starts[entry]!;
    return Math.max(1 / this.hashes.length, length / this.words.length);
  }

  /** Drops all other entries, and numbers these from 0. They must be in ascending order. */
  retain(entries: Int32Array): void {
    const { buckets, mask, words, starts, hashes } = this;
    let to = 0;
    for (let entry = 0; entry < entries.length; entry++) {
      const old = entries[entry]!;
      const end = starts[old + 1]!;
      let from = starts[old]!;
      starts[entry] = to;
      hashes[entry] = hashes[old]!;
      while (from < end) words[to++] = words[from++]!;
    }
    this.size = entries.length;
    starts[this.size] = this.queueEnd = to;

    buckets.fill(0);
    for (let entry = 0; entry < entries.length; entry++) {
      let bucket = hashes[entry]! & mask;
      while (buckets[bucket] !== 0) bucket = (bucket + 1) & mask;
      buckets[bucket] = (hashes[entry]! & ~mask) | (entry + 1);
    }
  }

  private findOrAdd(hash: number, first: number, next: number): number {
    const { buckets, mask, words, starts, size } = this;
    let bucket = hash & mask;
    for (; buckets[bucket] !== 0; bucket = (bucket + 1) & mask) {
      if (((buckets[bucket]! ^ hash) & ~mask) !== 0) continue;
      const entry = (buckets[bucket]! & mask) - 1;
      if (this.isSame(starts[entry]!, first, next)) return entry;
    }
    let to = starts[size]!;
    while (first < next) words[to++] = words[first++]!;
    this.hashes[size] = hash;
    starts[++this.size] = to;
    buckets[bucket] = (hash & ~mask) | this.size;
    return size;
  }

  private writeAndHash(source: Uint8Array, start: number, end: number, to: number): number {
    if (source !== this.source) {
      this.source = source;
      this.view = new DataView(source.buffer, source.byteOffset, source.length);
    }
    const { words, view } = this;
    let hash = this.seed ^ (words[to++] = end - start);
    let at = start;
    for (; at + 4 <= end; at += 4) hash = mix(hash ^ (words[to++] = view.getInt32(at, true)));
    let rest = 0;
    for (let last = end - 1; last >= at; last--) rest = (rest << 8) | source[last]!;
    if (at < end) words[to] = rest;
    return mix(mix(hash ^ rest));
  }

  private isSame(stored: number, first: number, next: number): boolean {
    const { words } = this;
    while (first < next) if (words[stored++] !== words[first++]) return false;
    return true;
  }
}

function mix(bits: number): number {
  const product = Math.imul(bits, 0x9e3779b1);
  return product ^ (product >>> 15);
}
