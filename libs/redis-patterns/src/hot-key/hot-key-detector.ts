/**
 * Finds the keys that this process asks for most, as it happens, in fixed memory.
 *
 * A count-min sketch watches the long tail. A key that outgrows the least of the top K takes its
 * place, and is counted exactly from then on. Every count decays by a quarter four times a second,
 * so a count is close to "requests in the last second", and yesterday's hot key is forgotten.
 *
 * Keys: none; it never talks to Redis. The client is the one place that sees a key's demand even
 * after a remedy has taken that demand off the server.
 * Not guaranteed: a global view. A key spread over N processes must be hot in one of them.
 */
import { CountMinSketch } from './count-min-sketch.js';

const STEP_MS = 250;
const KEPT_PER_STEP = 0.75;
/** Just after a step, a steady rate r has a count of r × this. */
const MEMORY_MS = (STEP_MS * KEPT_PER_STEP) / (1 - KEPT_PER_STEP);
const FORGOTTEN_BELOW = 0.1;

export interface HotKeyOptions {
  /** A key turns hot at about this rate. It cools at half of it, so that it does not flap. */
  hotPerSecond: () => number;
  topK?: number;
  now?: () => number;
}

export interface KeyRate {
  key: string;
  perSecond: number;
  /** Of all requests, from 0 to 1. */
  share: number;
  hot: boolean;
}

export class HotKeyDetector {
  private readonly sketch = new CountMinSketch();
  private readonly leaders = new Map<string, { count: number; hot: boolean }>();
  private readonly hotPerSecond: () => number;
  private readonly topK: number;
  private readonly now: () => number;
  /** No leader counts less than this, so most keys are turned away without a search. */
  private floor = 0;
  private total = 0;
  private steppedAt: number;

  constructor({ hotPerSecond, topK = 128, now = () => performance.now() }: HotKeyOptions) {
    this.hotPerSecond = hotPerSecond;
    this.topK = topK;
    this.now = now;
    this.steppedAt = now();
  }

  /** Counts one request, and tells whether its key is hot. */
  record(key: string): boolean {
    this.decay();
    this.total += 1;
    const leader = this.leaders.get(key);
    if (!leader) {
      // Less what other keys add to a cell on average, or sheer traffic would make every key hot.
      this.challenge(key, this.sketch.add(key) - this.total / this.sketch.width);
      return false;
    }
    leader.count += 1;
    return (leader.hot ||= leader.count >= this.hotPerSecond());
  }

  isHot(key: string): boolean {
    return this.leaders.get(key)?.hot ?? false;
  }

  /** The busiest keys, busiest first, and the rate of all keys together. */
  top(limit: number): { perSecond: number; keys: KeyRate[] } {
    this.decay();
    const seconds = (MEMORY_MS + this.now() - this.steppedAt) / 1000;
    const keys = [...this.leaders]
      .sort(([, a], [, b]) => b.count - a.count)
      .slice(0, limit)
      .map(([key, { count, hot }]) => ({
        key,
        perSecond: count / seconds,
        share: count / this.total,
        hot,
      }));
    return { perSecond: this.total / seconds, keys };
  }

  private challenge(key: string, count: number): void {
    if (count <= this.floor) return;
    if (this.leaders.size >= this.topK) {
      const [least, { count: leastCount }] = [...this.leaders].reduce((a, b) =>
        b[1].count < a[1].count ? b : a,
      );
      this.floor = leastCount;
      if (count <= leastCount) return;
      this.leaders.delete(least);
    }
    this.leaders.set(key, { count, hot: false });
  }

  private decay(): void {
    const steps = Math.floor((this.now() - this.steppedAt) / STEP_MS);
    if (steps === 0) return;
    this.steppedAt += steps * STEP_MS;
    const factor = KEPT_PER_STEP ** steps;
    this.sketch.scale(factor);
    this.total *= factor;
    this.floor *= factor;
    for (const [key, leader] of this.leaders) {
      leader.count *= factor;
      if (leader.count < this.hotPerSecond() / 2) leader.hot = false;
      if (leader.count < FORGOTTEN_BELOW) this.leaders.delete(key);
    }
  }
}
