/**
 * Parses a line of MONITOR, from a server or from a file:
 *
 *   1735689600.123456 [0 10.0.0.7:51234] "SET" "caf\xc3\xa9" "say \"hi\""
 *   1735689600.123501 [3 lua] "GET" "a"
 *
 * A file has many millions of lines, so one object is reused for all of them. It records where the
 * words are, and makes a string only when asked.
 */
import { factsOf, findKeys, type CommandFacts } from './commands.js';

const SPACE = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const ZERO = 0x30;
const BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const LETTER_X = 0x78;
/** The length of the time, from the year 2001 to 2286. */
const TIME_BYTES = 17;
/** What the protocol adds to a word of a request: `$5\r\n` and `\r\n`. */
const BYTES_AROUND_WORD = 6;
const MAX_NAME_BYTES = 32;
const MAX_NAMES_KEPT = 4096;
const MAX_WORDS_KEPT = 256;
const UNKNOWN = factsOf('');
const NO_KEYS: number[] = [];
const FIRST_KEY = [1];

export class MonitorLine {
  bytes: Buffer = Buffer.alloc(0);
  database = 0;
  command = UNKNOWN;
  /** The command's name is word 0. */
  words = 0;
  /** The numbers of the words that are keys. A script has none: its commands follow as lines. */
  keys = NO_KEYS;
  /** Where each word is in `bytes`, without its quotes. */
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  /** The size of the request up to each word, and then of all of it. */
  private readonly sentBefore: number[] = [0];
  private readonly names = new Map<number, { spelling: Buffer; facts: CommandFacts }>();

  /** Returns false if the bytes are not a whole line of MONITOR. They must not include its end. */
  read(bytes: Buffer, start: number, end: number): boolean {
    this.bytes = bytes;
    let at = bytes[start] === PLUS ? start + 1 : start;
    if (!isDigit(bytes[at]!)) return false;
    if (at + TIME_BYTES < end && bytes[at + TIME_BYTES + 1] === BRACKET) at += TIME_BYTES;
    while (at < end && bytes[at] !== SPACE) at++;
    if (bytes[++at] !== BRACKET || !isDigit(bytes[++at]!)) return false;
    let database = 0;
    for (; at < end && isDigit(bytes[at]!); at++) database = database * 10 + bytes[at]! - ZERO;
    this.database = database;
    // The client is an address, `lua` or a socket's path. An IPv6 address has brackets of its own.
    while (at < end && bytes[at] !== QUOTE) at++;
    if (at >= end || !this.readWords(at, end)) return false;
    this.command = this.lookUpCommand();
    this.keys = this.findKeys();
    return true;
  }

  /** As MONITOR prints it, with escapes. */
  word(index: number): string {
    if (index >= this.words) return '';
    return this.bytes.toString('latin1', this.starts[index], this.ends[index]);
  }

  /** The part of the request that belongs to the nth key: all of it up to the next key. */
  requestBytes(nth: number): number {
    const { keys, sentBefore } = this;
    const next = nth + 1 < keys.length ? keys[nth + 1]! : this.words;
    return sentBefore[next]! - (nth === 0 ? 0 : sentBefore[keys[nth]!]!);
  }

  private readWords(at: number, end: number): boolean {
    const { bytes, starts, ends, sentBefore } = this;
    let words = 0;
    for (; at < end; at += 2) {
      const start = ++at;
      let escapeBytes = 0;
      for (; at < end; at++) {
        const byte = bytes[at];
        if (byte === BACKSLASH) escapeBytes += bytes[++at] === LETTER_X ? 3 : 1;
        // Valkey 8.1.0 and 8.1.1 do not escape quotes, so a quote alone does not end a word.
        else if (byte === QUOTE && (at + 1 === end || isGap(bytes, at + 1))) break;
      }
      if (at >= end) return false;
      starts[words] = start;
      ends[words] = at;
      sentBefore[words + 1] = sentBefore[words]! + at - start - escapeBytes + BYTES_AROUND_WORD;
      words++;
    }
    this.words = words;
    return true;
  }

  private lookUpCommand(): CommandFacts {
    const { bytes, names } = this;
    const start = this.starts[0]!;
    const length = this.ends[0]! - start;
    if (length > MAX_NAME_BYTES) return UNKNOWN;
    let hash = 0;
    for (let at = 0; at < length; at++) hash = (hash * 131 + bytes[start + at]!) & 0x3fffff;
    const known = names.get(hash);
    if (known?.spelling.length === length) {
      let same = 0;
      while (same < length && known.spelling[same] === bytes[start + same]) same++;
      if (same === length) return known.facts;
    }
    const name = this.word(0);
    const facts = factsOf(name.toLowerCase());
    if (names.size === MAX_NAMES_KEPT) names.clear();
    names.set(hash, { spelling: Buffer.from(name, 'latin1'), facts });
    return facts;
  }

  private findKeys(): number[] {
    const { command, words } = this;
    if (command.keys === 'none' || words < 2) return NO_KEYS;
    if (command.keys === 'first') return FIRST_KEY;
    if (command.keys === 'movable') {
      const args = Array.from({ length: words - 1 }, (_, index) => this.word(index + 1));
      return findKeys(command.name, args);
    }
    // For MGET or MSET, the number of words is enough.
    if (words >= MAX_WORDS_KEPT) return findKeys(command.name, Array<string>(words - 1));
    return (command.keysByWords[words] ??= findKeys(command.name, Array<string>(words - 1)));
  }
}

/** The time of the line that starts there, on the server's clock. */
export function unixSecondsAt(bytes: Buffer, start: number): number {
  return parseFloat(bytes.toString('latin1', start, start + TIME_BYTES + 1));
}

const isDigit = (byte: number): boolean => byte >= ZERO && byte <= ZERO + 9;
const isGap = (bytes: Buffer, at: number): boolean =>
  bytes[at] === SPACE && bytes[at + 1] === QUOTE;
