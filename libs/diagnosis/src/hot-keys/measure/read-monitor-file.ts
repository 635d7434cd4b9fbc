/**
 * Measures saved MONITOR output, in one pass and in bounded memory.
 *
 * Every key goes into a counter that works on bytes, which gives the figures of the busiest keys.
 * But a hash tag or a family can be busy although none of its keys is. So a random sample of the
 * lines also goes into the tally that a live server's lines go into, and stands for the other keys.
 */
import {
  idOf,
  KeyTally,
  MonitorLine,
  noTraffic,
  unixSecondsAt,
  type KeyTraffic,
} from '@doorbuster/cluster-ops';
import { KeyCounter, type CountedKey } from '../../counting/index.js';
import { readLines, type Input, type SkippedLines } from '../../input/index.js';
import type { KeyLoad, Measurements } from '../measurements.js';

/** The nth key is sampled with a chance of this ÷ n. Ten million keys give a sample of 80,000. */
const ALWAYS_SAMPLED = 10_000;
const MAX_SAMPLED_KEY_BYTES = 1024;
/** A table of this size stays in the processor's cache. A count is within 0.003% of the total. */
const MAX_KEYS_COUNTED = 2 ** 16;
const MAX_KEYS_LISTED = 1000;
const LINES_PER_TIME = 256;
const [READS, REQUEST_BYTES] = [0, 1];
/** Outside database 0, a key is counted after a zero byte, which MONITOR never prints, and its database. */
const DATABASE_BYTES = 5;
let scratch = Buffer.alloc(0);

export interface FileMeasurements extends Measurements {
  commands: number;
  /** No key's count is too low by more than this. */
  maxError: number;
  /** This many of the busiest keys have exact counts all the same. */
  exactKeys: number;
  /** True if hash tags and families are estimates. */
  isSampled: boolean;
  skipped: SkippedLines;
}

export async function readMonitorFile({ name, chunks }: Input): Promise<FileMeasurements> {
  const line = new MonitorLine();
  const counter = new KeyCounter({ sums: 2, maxKeys: MAX_KEYS_COUNTED, maxBytes: 32e6 });
  const tally = new KeyTally(name);
  const random = repeatableRandom();
  const clock = new Clock();

  const skipped = await readLines(chunks, (bytes, start, end) => {
    if (!line.read(bytes, start, end)) {
      const isGreeting = /^\+?OK$/.test(bytes.toString('latin1', start, Math.min(end, start + 4)));
      return isGreeting ? undefined : 'it is not a whole line of MONITOR';
    }
    clock.see(bytes, start);
    for (let nth = 0; nth < line.keys.length; nth++) {
      const word = line.keys[nth]!;
      const entry = count(counter, line, word);
      if (line.command.isRead) counter.addToSum(entry, READS, 1);
      counter.addToSum(entry, REQUEST_BYTES, line.requestBytes(nth));
      const weight = Math.max(1, counter.total / ALWAYS_SAMPLED);
      const isShort = line.ends[word]! - line.starts[word]! <= MAX_SAMPLED_KEY_BYTES;
      if (random() * weight < 1 && isShort) tally.add(line, nth, weight);
    }
  });

  const seconds = clock.seconds();
  const busiest = counter.top(MAX_KEYS_LISTED);
  const counted = [...busiest, ...counter.top(MAX_KEYS_LISTED, REQUEST_BYTES)];
  const keys = new Map<string, KeyLoad>();
  const keep = (key: KeyTraffic, isStandIn: boolean): void => {
    if (keys.has(idOf(key))) return;
    keys.set(
      idOf(key),
      Object.assign(key, { bytesPerSecond: key.requestBytes, cpu: null, isStandIn }),
    );
  };
  for (const key of counted) keep(trafficOf(key, name, seconds), false);
  for (const key of tally.take(seconds)) keep(key, true);
  const bytesPerSecond = counter.sumTotals[REQUEST_BYTES]! / seconds;
  const total = { perSecond: counter.total / seconds, bytesPerSecond, cpu: null };
  return {
    source: 'file',
    keys: [...keys.values()],
    shards: [
      { node: name, seconds, total, load: null, slowKeys: [], serverKeys: [], serverSlots: [] },
    ],
    commands: clock.lines,
    maxError: counter.maxError,
    exactKeys: [...busiest, { maxMissed: 1 }].findIndex(({ maxMissed }) => maxMissed > 0),
    isSampled: counter.total > ALWAYS_SAMPLED && counter.size > MAX_KEYS_LISTED,
    skipped,
  };
}

/** The time that the lines cover. Reading every line's time would be slow, and is not needed. */
class Clock {
  lines = 0;
  private from = Infinity;
  private to = -Infinity;
  private bytes: Buffer = Buffer.alloc(0);
  private start = 0;

  see(bytes: Buffer, start: number): void {
    this.bytes = bytes;
    this.start = start;
    if (this.lines++ % LINES_PER_TIME === 0) this.readTime();
  }

  /** Lines that all have one time are taken as one second. */
  seconds(): number {
    this.readTime();
    return this.to > this.from ? this.to - this.from : 1;
  }

  private readTime(): void {
    const time = unixSecondsAt(this.bytes, this.start);
    this.from = Math.min(this.from, time);
    this.to = Math.max(this.to, time);
  }
}

function count(
  counter: KeyCounter,
  { bytes, starts, ends, database }: MonitorLine,
  word: number,
): number {
  if (database === 0) return counter.add(bytes, starts[word]!, ends[word]!);
  const length = DATABASE_BYTES + ends[word]! - starts[word]!;
  if (scratch.length < length) scratch = Buffer.alloc(2 * length);
  scratch.writeUInt32LE(database >>> 0, 1);
  for (let from = starts[word]!, to = DATABASE_BYTES; to < length;) scratch[to++] = bytes[from++]!;
  return counter.add(scratch, 0, length);
}

function trafficOf({ key, count, sums }: CountedKey, node: string, seconds: number): KeyTraffic {
  const hasDatabase = key[0] === 0 && key.length >= DATABASE_BYTES;
  const printed = key.toString('latin1', hasDatabase ? DATABASE_BYTES : 0);
  return {
    ...noTraffic(printed, hasDatabase ? key.readUInt32LE(1) : 0, node),
    perSecond: count / seconds,
    reads: sums[READS]! / seconds,
    requestBytes: sums[REQUEST_BYTES]! / seconds,
  };
}

/** From 0 to 1. One file always gives the same report. */
function repeatableRandom(): () => number {
  const state = Int32Array.of(0x2545f491);
  return () => {
    state[0]! ^= state[0]! << 13;
    state[0]! ^= state[0]! >>> 17;
    state[0]! ^= state[0]! << 5;
    return state[0]! / 2 ** 32 + 0.5;
  };
}
