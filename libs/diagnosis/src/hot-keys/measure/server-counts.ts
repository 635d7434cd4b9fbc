/**
 * Reads a node's own statistics over a period: per key with HOTKEYS (Redis 8.6), and per slot with
 * CLUSTER SLOT-STATS (Redis 8.2, Valkey 8). Each `start` function returns the function that ends
 * the period, or null if the node does not offer the command.
 */
import { escapeWord } from '@doorbuster/cluster-ops';
import { SLOT_COUNT } from '@doorbuster/redis-patterns';
import { ReplyError, type Redis } from 'ioredis';
import type { ShardMeasurements } from '../measurements.js';

/** The most that Redis allows. */
const KEYS_TRACKED = 64;

export interface KeyCounts {
  /** By the key as MONITOR would print it. Each has only the costliest keys. */
  cpuMs: Map<string, number>;
  bytes: Map<string, number>;
  totalCpuMs: number;
  totalBytes: number;
  seconds: number;
}

type Server = Pick<Redis, 'call' | 'callBuffer'>;

/** Without the call that ends it, the node stops counting after `maxSeconds`. */
export async function startKeyCounts(
  redis: Server,
  maxSeconds: number,
): Promise<(() => Promise<KeyCounts | null>) | null> {
  // A node has one session for all clients, and START erases the result of a finished one. So we
  // start only if there is none, and leave none behind.
  const session = await redis.call('HOTKEYS', 'GET').catch(ifNotOffered);
  if (session === undefined) return null;
  // Valkey's HOTKEYS is another command, with no START. Its GET never replies with null.
  if (session !== null) {
    if (!fieldsOf(session).has('tracking-active')) return null;
    throw new Error("somebody else's session or its result is there, until HOTKEYS RESET");
  }
  const metrics = ['METRICS', 2, 'CPU', 'NET', 'COUNT', KEYS_TRACKED, 'DURATION', maxSeconds];
  await redis.call('HOTKEYS', 'START', ...metrics);

  return async () => {
    const [, reply] = await Promise.all(
      ['STOP', 'GET', 'RESET'].map((step) => redis.callBuffer('HOTKEYS', step)),
    );
    // Null if somebody else has reset the session.
    if (!reply) return null;
    const fields = fieldsOf(reply);
    const byKey = (name: string): Map<string, number> => pairsOf(fields.get(name) as unknown[]);
    return {
      cpuMs: new Map([...byKey('by-cpu-time-us')].map(([key, us]) => [key, us / 1000])),
      bytes: byKey('by-net-bytes'),
      totalCpuMs: Number(fields.get('all-commands-all-slots-us')) / 1000,
      totalBytes: Number(fields.get('net-bytes-all-commands-all-slots')),
      seconds: Math.max(1, Number(fields.get('collection-duration-ms'))) / 1000,
    };
  };
}

export async function startSlotCounts(
  redis: Server,
): Promise<(() => Promise<ShardMeasurements['serverSlots']>) | null> {
  // Without `cluster-slot-stats-enabled`, a node counts only keys and refuses this ORDERBY.
  const probe = redis.call('CLUSTER', 'SLOT-STATS', 'ORDERBY', 'cpu-usec', 'LIMIT', 1);
  if (!(await probe.catch(ifNotOffered))) return null;
  const before = await readSlots(redis);
  return async () => growthOf(before, await readSlots(redis));
}

type SlotTotals = Map<number, Map<string, number>>;

/** Reads every slot. These are totals since the node started, so today's hot slot may rank low. */
async function readSlots(redis: Server): Promise<SlotTotals> {
  const reply = await redis.call('CLUSTER', 'SLOT-STATS', 'SLOTSRANGE', 0, SLOT_COUNT - 1);
  return new Map((reply as [number, unknown[]][]).map(([slot, fields]) => [slot, pairsOf(fields)]));
}

function growthOf(before: SlotTotals, after: SlotTotals): ShardMeasurements['serverSlots'] {
  return [...after].flatMap(([slot, totals]) => {
    const growth = (name: string): number => totals.get(name)! - (before.get(slot)?.get(name) ?? 0);
    const cpuMs = growth('cpu-usec') / 1000;
    // Redis can be told to count CPU alone.
    const hasBytes = totals.has('network-bytes-in');
    const bytes = hasBytes ? growth('network-bytes-in') + growth('network-bytes-out') : null;
    return cpuMs > 0 ? [{ slot, cpuMs, bytes }] : [];
  });
}

/** Redis 8.8 wraps the fields of HOTKEYS GET in a list of one. */
function fieldsOf(reply: unknown): Map<string, unknown> {
  const list = reply as unknown[];
  return pairsOf(Array.isArray(list[0]) ? list[0] : list);
}

/** Converts RESP2's flat list of name, value, name, value. */
function pairsOf<Value>(flat: unknown[] = []): Map<string, Value> {
  const nameOf = (name: unknown): string =>
    Buffer.isBuffer(name) ? escapeWord(name) : String(name);
  return new Map(
    flat.flatMap((name, at) => (at % 2 ? [] : [[nameOf(name), flat[at + 1] as Value]])),
  );
}

/**
 * A missing permission is passed on, so that the report can name it. Only Redis 6.2 says "or its
 * subcommand", and it has neither command.
 */
function ifNotOffered(error: unknown): undefined {
  const isForbidden = /^NOPERM(?!.*or its subcommand)/.test((error as Error).message);
  if (error instanceof ReplyError && !isForbidden) return;
  throw error;
}
