/**
 * Keeps a hot value under several keys that are spread over the shards, and reads them in turn. A
 * read still costs one GET, but every shard takes its part.
 *
 * Each copy is a short-lived cache-aside entry. An invalidation sends nothing to Redis: every
 * process hears it, notes the version, and replaces an older copy when it meets one. So a change to
 * a key that has no copies is free, and a node that was away cannot bring an old copy back.
 *
 * Keys: `copy:{TAG}:KEY`, a string for each tag.
 * Guarantee: no reader gets a copy older than the version last given to `invalidate`, or one whose
 * load began more than `maxAgeMs` before the read.
 * Not guaranteed: a gain for a key that is barely hot. Each copy is refilled once in `maxAgeMs`.
 * When a copy's node is away: its share of the reads goes to the source.
 */
import { LRUCache } from 'lru-cache';
import { CacheAside, type CachePolicy } from '../../cache-aside/cache-aside.js';
import type { ClusterClient } from '../../cluster/cluster-client.js';
import { spreadTags } from '../../cluster/spread-tags.js';
import type { Answer, ReadRemedy, ReadRemedyDefinition, Served } from './read-remedy.js';

/** Shares out evenly over 2, 3, 4, 6 or 12 shards. */
const COPIES = 12;
const MAX_CHANGES = 10_000;
const MAX_KEYS = 1024;

/**
 * Copies that were filled together would expire together, and send their refills to the source's
 * shard in one burst. So each has its own moment in a cycle of `maxAgeMs`, and lives until then.
 */
function policyOf(index: number, maxAgeMs: number): CachePolicy {
  const stepMs = maxAgeMs / COPIES;
  const leftMs = maxAgeMs - ((Date.now() + index * stepMs) % maxAgeMs);
  const ttlMs = leftMs < stepMs ? maxAgeMs : leftMs;
  return {
    ttlMs,
    missTtlMs: ttlMs,
    lockMs: maxAgeMs,
    jitter: 0,
    singleFlight: true,
    // The source is a cache too: to ask it is quicker than to wait for another process.
    refillLock: false,
    earlyRefresh: false,
  };
}

export class ReadCopies implements ReadRemedy {
  private readonly copies: { tag: string; cache: CacheAside }[];
  /** Key → its newest version, for as long as an older copy can live. */
  private readonly changes: LRUCache<string, number>;
  /** For each key, or two keys that are read alternately would each use half of their copies. */
  private readonly turns = new LRUCache<string, number>({ max: MAX_KEYS });

  constructor(redis: ClusterClient, maxAgeMs: number) {
    this.changes = new LRUCache({ max: MAX_CHANGES, ttl: 2 * maxAgeMs });
    this.copies = spreadTags(COPIES).map((tag, index) => ({
      tag,
      cache: new CacheAside(redis, () => policyOf(index, maxAgeMs)),
    }));
  }

  async read(key: string, next: () => Answer): Promise<Served> {
    const turn = this.turns.get(key) ?? Math.floor(Math.random() * COPIES);
    this.turns.set(key, (turn + 1) % COPIES);
    const { tag, cache } = this.copies[turn]!;
    const copyKey = `copy:${tag}:${key}`;

    const newest = this.changes.get(key) ?? 0;
    const served = await this.readCopy(cache, copyKey, next);
    if (served.version >= newest) return served;
    try {
      await cache.invalidate(copyKey, newest);
    } catch {
      return next();
    }
    return this.readCopy(cache, copyKey, next);
  }

  invalidate(key: string, version: number): void {
    this.changes.set(key, Math.max(version, this.changes.get(key) ?? 0));
  }

  private async readCopy(cache: CacheAside, copyKey: string, next: () => Answer): Promise<Served> {
    let from = 'readCopies';
    const { value, version } = await cache.get(copyKey, async () => {
      const loaded = await next();
      from = loaded.from;
      return loaded;
    });
    return { value, version, from };
  }
}

export const readCopies: ReadRemedyDefinition = {
  summary: 'Spread the reads of hot keys over copies on every shard',
  cost: `${COPIES} copies in Redis, the commands that refill them, and a value under half a second old if an invalidation is lost`,
  onByDefault: false,
  create: ({ redis, maxAgeMs }) => new ReadCopies(redis, maxAgeMs),
};
