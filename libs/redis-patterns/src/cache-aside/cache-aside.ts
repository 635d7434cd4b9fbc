/**
 * Cache-aside: read Redis; on a miss, load from the source and leave the value for the next reader.
 * Done plainly it has two faults. A crowd that misses together all loads together (a stampede). And
 * a slow refill brings an old value back:
 *
 *   reader: misses, loads version 1
 *   writer: commits version 2, deletes the key
 *   reader: SET version 1, which now stays for a whole TTL
 *
 * One token mends both. The first reader to miss puts a token in the entry's own key. Others see it
 * and wait, and the refill is written only if the token is still there.
 *
 * Others wait for `lockMs`, but the token stays much longer. If it expired then, a source that is
 * slow under a crowd would have every load thrown away, and the cache would never warm.
 *
 * Keys: one string an entry (see entry.ts).
 * Guarantee: a read that starts after `invalidate` has returned sees that version or a later one.
 * Not guaranteed: one load only. A load that outlasts `lockMs` lets other readers load too,
 * and the first to finish is kept.
 * When Redis is away: reads go to the source, and `invalidate` throws: call it again.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from 'ioredis';
import { defineScript } from '../script.js';
import {
  decodeEntry,
  encodeEntry,
  hasFormat,
  lockEndOf,
  newLock,
  newToken,
  type Entry,
  type Versioned,
} from './entry.js';
import { SingleFlight } from './single-flight.js';

const replaceEntry = defineScript<0 | 1>('cache-aside/replace-entry');
const dropOlderEntry = defineScript<0 | 1>('cache-aside/drop-older-entry');

const FIRST_POLL_MS = 10;
const LAST_POLL_MS = 80;
/** How long after `lockMs` a load can still be stored. */
const SLOW_LOAD_MS = 30_000;
const REFRESH_AFTER = 0.8;

export interface CachePolicy {
  /** Counted from the start of the load, so it bounds the value's age however slow the source is. */
  ttlMs: number;
  missTtlMs: number;
  /** How long other readers wait for a load. */
  lockMs: number;
  /**
   * Names the form of the values, in letters and digits. An entry in another format is a miss, so a
   * deploy that changes the form never serves what the code before it stored.
   */
  format?: string;
  /** Cuts each TTL by a random share of up to this, so keys filled together expire apart. */
  jitter: number;
  /** Readers in one process share a load. */
  singleFlight: boolean;
  /** Readers in other processes wait for that load too. */
  refillLock: boolean;
  /** A read near the end of the TTL reloads in the background, so a busy key never misses. */
  earlyRefresh: boolean;
}

export interface CacheRead extends Versioned {
  /** `bypass`: Redis did not answer, so the source did. */
  outcome: 'hit' | 'miss' | 'bypass';
}

export type Load = () => Promise<Versioned>;

const AWAY = Symbol('Redis is away');
const away = (): typeof AWAY => AWAY;

export class CacheAside {
  // Flights are named by token, not by key. A reader that arrives after an invalidation finds
  // another token, so it cannot join a load that began before the change.
  private readonly refills = new SingleFlight<CacheRead>();
  private readonly refreshes = new SingleFlight<void>();

  constructor(
    private readonly redis: Cluster,
    private readonly policy: () => CachePolicy,
  ) {}

  async get(key: string, load: Load): Promise<CacheRead> {
    const policy = this.policy();
    let ownToken: string | undefined;
    let stored = await this.redis.get(key).catch(away);
    if (stored === null) {
      ownToken = newLock(policy.lockMs);
      // With GET, a lost race returns what won it: a token, or by now a value.
      stored = await this.redis
        .set(key, ownToken, 'PX', policy.lockMs + SLOW_LOAD_MS, 'NX', 'GET')
        .catch(away);
    }
    if (stored === AWAY) return { ...(await load()), outcome: 'bypass' };

    const entry = stored === null ? undefined : decodeEntry(stored);
    if (entry && !hasFormat(entry, policy.format)) {
      const dropped = await replaceEntry(this.redis, [key], [entry.token, '']).catch(away);
      return dropped === AWAY ? { ...(await load()), outcome: 'bypass' } : this.get(key, load);
    }
    if (entry) {
      if (policy.earlyRefresh && Date.now() >= entry.refreshAt) {
        void this.refreshes.run(entry.token, () => this.refresh(key, entry, load));
      }
      return { value: entry.value, version: entry.version, outcome: 'hit' };
    }

    const token = stored ?? ownToken!;
    const refill = async (): Promise<CacheRead> => {
      if (token === ownToken) return this.refillUnderLock(key, token, load);
      if (policy.refillLock) return this.waitForRefill(key, token, load);
      return { ...(await load()), outcome: 'miss' };
    };
    if (token === ownToken || policy.singleFlight) return this.refills.run(token, refill);
    return refill();
  }

  /** Call it after the change to `version` has been committed. */
  async invalidate(key: string, version: number): Promise<void> {
    await dropOlderEntry(this.redis, [key], [version]);
  }

  private async refillUnderLock(key: string, token: string, load: Load): Promise<CacheRead> {
    try {
      return { ...(await this.fill(key, token, load)), outcome: 'miss' };
    } catch (error) {
      // Free the lock, so that the next reader need not wait for it to expire.
      replaceEntry(this.redis, [key], [token, '']).catch(away);
      throw error;
    }
  }

  private async fill(key: string, token: string, load: Load): Promise<Versioned> {
    const startedAt = Date.now();
    const loaded = await load();
    const { ttlMs, missTtlMs, jitter, format } = this.policy();
    const lifeMs = (loaded.value === null ? missTtlMs : ttlMs) * (1 - jitter * Math.random());
    const refreshAt = Math.round(startedAt + lifeMs * REFRESH_AFTER);
    const leftMs = Math.max(1, Math.round(startedAt + lifeMs - Date.now()));
    const entry = encodeEntry({ ...loaded, token: newToken(format), refreshAt });
    await replaceEntry(this.redis, [key], [token, entry, leftMs]).catch(away);
    return loaded;
  }

  // Ends when the holder writes, an invalidation removes its token, or the holder's time is up.
  private async waitForRefill(key: string, token: string, load: Load): Promise<CacheRead> {
    // The holder's clock may be ahead of ours.
    const giveUpAt = Math.min(lockEndOf(token), Date.now() + this.policy().lockMs);
    for (let ms = FIRST_POLL_MS; Date.now() < giveUpAt; ms = Math.min(ms * 2, LAST_POLL_MS)) {
      await sleep(ms);
      const stored = await this.redis.get(key).catch(away);
      if (stored === AWAY) return { ...(await load()), outcome: 'bypass' };
      if (stored !== token) return this.get(key, load);
    }
    // The holder is slow or dead. Its token guards this load against an invalidation just as well.
    return { ...(await this.fill(key, token, load)), outcome: 'miss' };
  }

  // Swapping the token elects one refresher among all processes, while the old value stays readable.
  private async refresh(key: string, entry: Entry, load: Load): Promise<void> {
    const { format, lockMs } = this.policy();
    const claim = { ...entry, token: newToken(format), refreshAt: Date.now() + lockMs };
    try {
      if (await replaceEntry(this.redis, [key], [entry.token, encodeEntry(claim)])) {
        await this.fill(key, claim.token, load);
      }
    } catch {
      // The entry is still good. A later reader tries again, or meets the error on a miss.
    }
  }
}
