/**
 * A signed-in request counts against its account, which only the session look-up can name. So
 * without this, a client over its limit could still cost Redis one command per made-up token.
 *
 * Once a false token has been refused for the limit, that client's tokens are refused without a
 * look-up until its window ends. Tokens that have worked here still are looked up, so the shoppers
 * who share its address can go on.
 */
import type { Verdict } from '@doorbuster/redis-patterns';
import { LiveSettings } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';

const REMEMBERED = 50_000;

@Injectable()
export class TokenScreen {
  /** No right rests on this: a token in here is still checked in Redis at every use. */
  private readonly worked = new LRUCache<string, true>({ max: REMEMBERED });
  private readonly limited = new LRUCache<string, { limit: number; endsAt: number }>({
    max: REMEMBERED,
  });

  constructor(private readonly settings: LiveSettings) {}

  /** The limiter's earlier refusal, if it is to stand in for a look-up of this token. */
  refusalFor(client: string, token: string): Verdict | undefined {
    const earlier = this.limited.get(client);
    if (earlier?.limit !== this.settings.current.browseLimit || this.worked.has(token))
      return undefined;
    const resetMs = earlier.endsAt - performance.now();
    return resetMs > 0 ? { allowed: false, remaining: 0, resetMs } : undefined;
  }

  recordValid(token: string): void {
    this.worked.set(token, true);
  }

  recordFalse(client: string, token: string, { allowed, resetMs }: Verdict): void {
    this.worked.delete(token);
    if (allowed) return;
    const limit = this.settings.current.browseLimit;
    this.limited.set(client, { limit, endsAt: performance.now() + resetMs });
  }
}
