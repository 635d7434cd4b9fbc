/** Collects the requests that a format's reader finds: it derives each one's key, and counts it. */
import { KeyCounter, type CounterOptions } from '../counting/index.js';
import { Spool } from './spool.js';

/** The second of a request in a log that has no times. */
export const NO_TIME = 0;
export const MAX_SECOND = 2 ** 32 - 1;

const MAX_KEY_BYTES = 16_384;
const TOO_LONG = `its key is longer than ${MAX_KEY_BYTES} bytes`;
const SLASH = 0x2f;
const COLON = 0x3a;
const QUESTION_MARK = 0x3f;
const ROOT = Buffer.from('/');

export class Requests {
  readonly keys: KeyCounter;
  readonly times = new Spool();
  /** The requests that the pattern left out. */
  unmatched = 0;
  private readonly queuedSeconds: number[] = [];
  private queued = 0;
  /** A character takes at most 3 bytes. */
  private readonly scratch = Buffer.alloc(3 * MAX_KEY_BYTES);

  constructor(
    private readonly pattern?: RegExp,
    limits?: CounterOptions,
  ) {
    this.keys = new KeyCounter(limits);
  }

  /** Takes a URL, a path or any other value. Returns the cause if it cannot be counted. */
  add(second: number, bytes: Buffer, start: number, end: number): string | void {
    if (this.pattern) return this.addText(second, bytes.toString('utf8', start, end));
    const pathStart = startOfPath(bytes, start, end);
    if (pathStart < 0) return this.count(second, bytes, start, end);
    let pathEnd = pathStart;
    while (pathEnd < end && bytes[pathEnd] !== QUESTION_MARK) pathEnd++;
    if (pathEnd === pathStart) return this.count(second, ROOT, 0, ROOT.length);
    return this.count(second, bytes, pathStart, pathEnd);
  }

  addText(second: number, text: string): string | void {
    const { pattern, scratch } = this;
    if (!pattern) return this.add(second, scratch, 0, scratch.write(text));
    const match = pattern.exec(text);
    const key = match && (match.length > 1 ? match.slice(1).filter(Boolean).join(':') : match[0]);
    if (key) return this.count(second, scratch, 0, scratch.write(key));
    this.unmatched += 1;
  }

  /** Keys are counted in batches, so this must follow the last request. */
  flush(): void {
    const ids = this.keys.flush();
    for (let index = 0; index < ids.length; index++) {
      const second = this.queuedSeconds[index]!;
      if (second !== NO_TIME) this.times.add(second, ids[index]!);
    }
    this.queued = 0;
  }

  private count(second: number, bytes: Buffer, start: number, end: number): string | void {
    if (end - start > MAX_KEY_BYTES) return TOO_LONG;
    while (!this.keys.enqueue(bytes, start, end)) this.flush();
    this.queuedSeconds[this.queued++] = second;
  }
}

/** The place after `scheme://host`, if there is one. -1 for a value that is no URL and no path. */
function startOfPath(bytes: Buffer, start: number, end: number): number {
  if (bytes[start] === SLASH) return start;
  let at = start;
  while (at < end && at - start < 'https'.length && bytes[at] !== COLON) at++;
  if (at + 3 > end || bytes[at] !== COLON || bytes[at + 1] !== SLASH || bytes[at + 2] !== SLASH) {
    return -1;
  }
  at += 3;
  while (at < end && bytes[at] !== SLASH && bytes[at] !== QUESTION_MARK) at++;
  return at;
}
