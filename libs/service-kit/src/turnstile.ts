/**
 * A queue for costly work that turns away whoever it could not serve in time. Without it, overload
 * makes everybody wait past their deadline, and all the work is done for callers who have left.
 */
import pLimit, { type LimitFunction } from 'p-limit';
import type { Deadline } from './rpc/deadline.js';

/** What a request needs after its turn, to get its reply out. */
const RESERVE_MS = 200;

export class Turnstile<Busy> {
  private readonly queue: LimitFunction;
  private typicalMs = 0;

  /** `busy` is the answer for those who are turned away. */
  constructor(
    private readonly atOnce: number,
    private readonly busy: Busy,
  ) {
    this.queue = pLimit(atOnce);
  }

  async pass<Result>(deadline: Deadline, work: () => Promise<Result>): Promise<Result | Busy> {
    const waitMs = (this.queue.pendingCount / this.atOnce) * this.typicalMs;
    if (waitMs + this.neededMs > deadline.leftMs) return this.busy;
    return this.queue(async () => {
      if (this.neededMs > deadline.leftMs) return this.busy;
      const startedAt = performance.now();
      const result = await work();
      this.typicalMs += (performance.now() - startedAt - this.typicalMs) / 8;
      return result;
    });
  }

  // With nobody waiting, work is tried however slow it has been, or `typicalMs` could never fall.
  private get neededMs(): number {
    return RESERVE_MS + (this.queue.pendingCount > 0 ? this.typicalMs : 0);
  }
}
