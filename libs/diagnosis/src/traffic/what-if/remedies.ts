/**
 * The commands that each remedy of the celebrity lab sends to Redis for a read. It takes the cache
 * as warm, the values as unchanging, and every reply as immediate.
 */
import { keySlot, spreadTags, type ReadRemedyName } from '@doorbuster/redis-patterns';

/** As in `ReadCopies`, `ClientTracking` and infra/nginx/edge-cache.conf. */
const COPIES = 12;
const TRACKING_BACKSTOP_MS = 10_000;
const EDGE_CACHE_MS = 1000;

export interface Read {
  atMs: number;
  /** The key's rank. The top key has 0. */
  rank: number;
  slot: number;
  shard: number;
  gateway: number;
  /** What that gateway's detector said. */
  isHot: boolean;
}

export interface Setup {
  shards: number;
  gateways: number;
  shardOf: (slot: number) => number;
  /** How long a remedy keeps a value. */
  maxAgeMs: number;
  topKey: Pick<Read, 'slot' | 'shard'>;
  /** Counts one command. The node after the last shard is one that the remedy adds. */
  send: (node: number) => void;
}

type Remedy = (setup: Setup) => (read: Read) => void;
export type RemedyName =
  'noRemedy' | 'saltedRead' | 'dedicatedShard' | 'edgeCache' | ReadRemedyName;

export const remedies: Record<RemedyName, Remedy> = {
  noRemedy({ send }) {
    return ({ shard }) => send(shard);
  },

  /** The top key has a part on each shard, and a read needs them all. */
  saltedRead({ send, shards }) {
    return ({ rank, shard }) => {
      if (rank > 0) return send(shard);
      for (let part = 0; part < shards; part++) send(part);
    };
  },

  dedicatedShard({ send, shards, topKey }) {
    return ({ slot, shard }) => send(slot === topKey.slot ? shards : shard);
  },

  /** The top key's shard has one replica, which takes every second read of its hot keys. */
  replicaReads({ send, shards, gateways, topKey }) {
    const turnOf = turns();
    return ({ rank, shard, gateway, isHot }) => {
      const isShared = isHot && shard === topKey.shard;
      send(isShared && turnOf(rank * gateways + gateway) % 2 === 1 ? shards : shard);
    };
  },

  /** A read asks one copy. If that has expired, it also reads the key and stores the copy. */
  readCopies({ send, shardOf, gateways, maxAgeMs }) {
    const copyShards = spreadTags(COPIES).map((tag) => shardOf(keySlot(tag)));
    const [turnOf, isMiss] = [turns(), cache()];
    return ({ atMs, rank, shard, gateway, isHot }) => {
      if (!isHot) return send(shard);
      const copy = (turnOf(rank * gateways + gateway) + gateway) % COPIES;
      send(copyShards[copy]!);
      // Each copy expires at its own offset in a cycle.
      const stepMs = maxAgeMs / COPIES;
      const leftMs = maxAgeMs - ((atMs + copy * stepMs) % maxAgeMs);
      if (!isMiss(rank * COPIES + copy, atMs, leftMs < stepMs ? maxAgeMs : leftMs)) return;
      send(shard);
      send(copyShards[copy]!);
    };
  },

  nearCache({ send, gateways, maxAgeMs }) {
    const isMiss = cache();
    return ({ atMs, rank, shard, gateway, isHot }) => {
      if (!isHot || isMiss(rank * gateways + gateway, atMs, maxAgeMs)) send(shard);
    };
  },

  /** A load takes a PTTL, which starts the tracking, and a GET. */
  clientTracking({ send, gateways }) {
    const isMiss = cache();
    return ({ atMs, rank, shard, gateway, isHot }) => {
      if (isHot && !isMiss(rank * gateways + gateway, atMs, TRACKING_BACKSTOP_MS)) return;
      if (isHot) send(shard);
      send(shard);
    };
  },

  /** One nginx keeps every reply, hot or not. */
  edgeCache({ send }) {
    const isMiss = cache();
    return ({ atMs, rank, shard }) => {
      if (isMiss(rank, atMs, EDGE_CACHE_MS)) send(shard);
    };
  },
};

/** Tells whether an entry is missing or has expired, and if so stores it. */
function cache(): (entry: number, nowMs: number, ttlMs: number) => boolean {
  const expiries = new Map<number, number>();
  return (entry, nowMs, ttlMs) => {
    const isMiss = nowMs >= (expiries.get(entry) ?? 0);
    if (isMiss) expiries.set(entry, nowMs + ttlMs);
    return isMiss;
  };
}

/** Counts from 0 for each entry. */
function turns(): (entry: number) => number {
  const counts = new Map<number, number>();
  return (entry) => {
    const turn = counts.get(entry) ?? 0;
    counts.set(entry, turn + 1);
    return turn;
  };
}
