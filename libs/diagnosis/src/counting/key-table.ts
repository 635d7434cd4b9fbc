/**
 * A hash table that numbers keys from 0, in the order in which they were added. The keys are bytes
 * in one buffer, so a million of them are no work for the garbage collector.
 */
import { randomInt } from 'node:crypto';

export class KeyTable {
  size = 0;
  private readonly bytes: Buffer;
  /** Entry n has the bytes from `starts[n]` to `starts[n + 1]`. */
  private readonly starts: Uint32Array;
  private readonly hashes: Int32Array;
  /**
   * Open addressing, at most half full. The bits of `mask` hold the entry + 1, or 0 in a free
   * bucket. The other bits are those of the hash, which rule out most other keys at once.
   */
  private readonly buckets: Int32Array;
  private readonly mask: number;
  /** Random, because a site's visitors choose the keys in its log. */
  private readonly seed = randomInt(2 ** 30);

  constructor(
    private readonly maxKeys: number,
    private readonly maxBytes: number,
  ) {
    this.bytes = Buffer.alloc(maxBytes);
    this.starts = new Uint32Array(maxKeys + 1);
    this.hashes = new Int32Array(maxKeys);
    this.buckets = new Int32Array(2 ** Math.ceil(Math.log2(2 * maxKeys)));
    this.mask = this.buckets.length - 1;
  }

  /** Returns the key's entry, which is a new one if the key is new, or -1 if it does not fit. */
  findOrAdd(source: Uint8Array, start: number, end: number): number {
    const { buckets, mask, bytes, starts } = this;
    const hash = hashOf(source, start, end, this.seed);
    let bucket = hash & mask;
    for (; buckets[bucket] !== 0; bucket = (bucket + 1) & mask) {
      if (((buckets[bucket]! ^ hash) & ~mask) !== 0) continue;
      const entry = (buckets[bucket]! & mask) - 1;
      if (this.holds(entry, source, start, end)) return entry;
    }

    let to = starts[this.size]!;
    if (this.size === this.maxKeys || to + end - start > this.maxBytes) return -1;
    // For a few dozen bytes, a loop is faster than a call of `copy`.
    for (let from = start; from < end; from++) bytes[to++] = source[from]!;
    this.hashes[this.size] = hash;
    starts[++this.size] = to;
    buckets[bucket] = (hash & ~mask) | this.size;
    return this.size - 1;
  }

  /** A view, which is valid until `retain`. */
  keyOf(entry: number): Buffer {
    return this.bytes.subarray(this.starts[entry], this.starts[entry + 1]);
  }

  /** The part of the table that an entry takes, from 0 to 1. */
  roomOf(entry: number): number {
    const length = this.starts[entry + 1]! - this.starts[entry]!;
    return Math.max(1 / this.maxKeys, length / this.maxBytes);
  }

  /** Drops all other entries, and numbers these from 0. They must be in ascending order. */
  retain(entries: Uint32Array): void {
    const { buckets, mask, bytes, starts, hashes } = this;
    buckets.fill(0);
    let to = 0;
    entries.forEach((old, entry) => {
      const [start, end, hash] = [starts[old]!, starts[old + 1]!, hashes[old]!];
      bytes.copyWithin(to, start, end);
      starts[entry] = to;
      hashes[entry] = hash;
      to += end - start;
      let bucket = hash & mask;
      while (buckets[bucket] !== 0) bucket = (bucket + 1) & mask;
      buckets[bucket] = (hash & ~mask) | (entry + 1);
    });
    this.size = entries.length;
    starts[this.size] = to;
  }

  private holds(entry: number, source: Uint8Array, start: number, end: number): boolean {
    const { bytes, starts } = this;
    let at = starts[entry]!;
    if (starts[entry + 1]! - at !== end - start) return false;
    for (let from = start; from < end; from++) if (bytes[at++] !== source[from]) return false;
    return true;
  }
}

/** Multiplies and folds, four bytes at a time. */
function hashOf(bytes: Uint8Array, start: number, end: number, seed: number): number {
  let hash = seed ^ (end - start);
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const word =
      bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24);
    hash = mix(hash ^ word);
  }
  let rest = 0;
  for (; at < end; at++) rest = (rest << 8) | bytes[at]!;
  return mix(mix(hash ^ rest));
}

function mix(bits: number): number {
  const product = Math.imul(bits, 0x9e3779b1);
  return product ^ (product >>> 15);
}
