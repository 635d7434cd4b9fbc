/** What the drawer says about a reply. */
import type { Exchange } from './trace';

/** Nearest to the shopper first. */
export const TIERS = {
  'Near cache': 'in the gateway',
  Redis: 'the cache cluster',
  Postgres: 'the source of truth',
};

export interface Source {
  tier: keyof typeof TIERS;
  pattern: string;
  description: string;
}

/** By the value of `X-Served-From`. */
const SOURCES: Record<string, Source> = {
  nearCache: {
    tier: 'Near cache',
    pattern: 'Hot-key near cache',
    description:
      'This product is hot, so the gateway keeps a short-lived copy and does not ask Redis.',
  },
  readCopies: {
    tier: 'Redis',
    pattern: 'Read copies',
    description:
      'This product is hot, so short-lived copies are spread over all the shards, and the gateway reads them in turn. The key below is the original, which only refills them.',
  },
  replicaReads: {
    tier: 'Redis',
    pattern: 'Replica reads',
    description:
      'This product is hot, so the gateway reads it from the primary and its replicas in turn. A replica answered this time.',
  },
  clientTracking: {
    tier: 'Near cache',
    pattern: 'Client tracking',
    description:
      'This product is hot, so the gateway keeps a copy until Redis reports that its key has changed.',
  },
  redis: {
    tier: 'Redis',
    pattern: 'Cache-aside',
    description: 'Catalog found the product in Redis. All reads of one key go to the same node.',
  },
  postgres: {
    tier: 'Postgres',
    pattern: 'Read from the database',
    description:
      'Catalog read the row, because the product was not in Redis, or the cache is off or unavailable. If the cache works, the next read comes from Redis.',
  },
};

/** A read remedy that has no entry above is shown by the name of its setting. */
export const sourceOf = (servedFrom: string): Source =>
  SOURCES[servedFrom] ?? {
    tier: 'Redis',
    pattern: `The ${servedFrom} remedy`,
    description:
      'This product is hot, so a remedy reduces the load on the node that holds its key.',
  };

const PATTERNS: [route: RegExp, pattern: string][] = [
  [/^PUT .*\/stock$/, 'A Postgres row, and an outbox event'],
  [/\/queue$/, 'A waiting room: sorted sets, spread over the shards'],
  [/\/drops?$/, 'Postgres'],
  [/^PATCH /, 'Commit, then invalidation by pub/sub'],
  [/\/stock$/, 'Postgres, behind a half-second near cache'],
  [/\/place$/, "CRC16 of the key, and the gateway's slot map"],
  [/\/rankings\/products\//, 'Counters and a HyperLogLog'],
  [/\/rankings\//, 'Sharded sorted sets'],
  [/\/pages\/home/, 'Sharded sorted sets and lists, cached in the gateway'],
  [/\/lookup\//, 'Cache-aside, in one batch'],
  [/\/products\/[^/]+$/, 'Cache-aside'],
  [/\?.*\bq=/, 'Postgres full-text search, cached in the gateway'],
  [/\/(products|categories|browse)/, 'A Postgres index, cached in the gateway'],
  [/\/auth\/(login|register)/, 'Sliding-window limit, then a new session'],
  [/\/auth\//, 'A session with a sliding expiry'],
  [/\/cart/, 'A Redis hash with a revision'],
  [/^POST \/api\/orders/, 'Lock, batched commit, outbox, Stream'],
  [/\/orders/, 'Postgres'],
];

export function patternOf({ method, path, servedFrom }: Exchange): string | undefined {
  if (servedFrom) return sourceOf(servedFrom).pattern;
  return PATTERNS.find(([route]) => route.test(`${method} ${path}`))?.[1];
}
