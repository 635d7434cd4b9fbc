// Two ways to rebalance a cluster. Both leave spares and dedicated shards alone.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterAdmin } from '../cluster/cluster-admin.js';
import { loadBetween, readLoad } from '../load/load.js';
import { loadOf, planByLoad, planEven, sharedShards } from './plans.js';
import { reshard, type MoveOptions, type Resharded } from './reshard.js';
import type { KeyTraffic } from '../monitor/key-tally.js';
import { sampleTraffic, type SampleOptions } from '../monitor/sample-traffic.js';
import { ownerOf, type ClusterNode } from '../cluster/topology.js';

/** A shard is hot above this multiple of the mean load, if its rate is too high to be noise. */
const HOT_FACTOR = 1.25;
const MIN_PER_SECOND = 20;
const MAX_BACKOFF_FACTOR = 12;

export type LoadOptions = MoveOptions & SampleOptions;

export interface RebalanceResult extends Resharded {
  /** Commands per second by shard, as sampled and as the moves should leave them. */
  shards: { name: string; before: number; after: number }[];
  /** The busiest key of a slot that alone gets more than a shard's share. No move can fix that. */
  unsplittable?: KeyTraffic;
}

/** Static: equal slot counts, which is equal load only if all keys are about as popular. */
export function rebalanceBySlots(admin: ClusterAdmin, options?: MoveOptions): Promise<Resharded> {
  return reshard(admin, (primaries) => planEven(sharedShards(primaries)), options);
}

/** Dynamic: samples the traffic, and moves the few slots that balance it. */
export async function rebalanceByLoad(
  admin: ClusterAdmin,
  options: LoadOptions = {},
): Promise<RebalanceResult> {
  let findings!: Omit<RebalanceResult, keyof Resharded>;
  const resharded = await reshard(
    admin,
    async (primaries) => {
      const shared = sharedShards(primaries);
      const { keys, slots, seconds } = await sampleTraffic(admin, options);
      const moves = planByLoad(shared, slots, seconds);

      const moved = (end: 'from' | 'to', shard: ClusterNode): number =>
        moves
          .flatMap((move) => (move[end] === shard ? move.slots : []))
          .reduce((sum, slot) => sum + slots.get(slot)!, 0);
      const shards = shared.map((shard) => {
        const before = loadOf(shard, slots);
        const after = before + moved('to', shard) - moved('from', shard);
        return { name: shard.name, before, after };
      });
      const mean = shards.reduce((sum, { before }) => sum + before, 0) / shards.length;
      const unsplittable = keys.find(
        ({ slot }) => isHot(slots.get(slot)!, mean) && ownerOf(shared, slot),
      );
      findings = { shards, unsplittable };
      return moves;
    },
    options,
  );
  return { ...findings, ...resharded };
}

export interface WatchOptions extends LoadOptions {
  signal: AbortSignal;
  /**
   * One shard must be hot in this many consecutive checks. A short burst ends before a move would
   * help.
   */
  checks?: number;
  checkMs?: number;
}

/**
 * Rebalances by load whenever a shard stays hot, until the signal, and yields each outcome. In
 * between it reads only INFO's counters, which costs the nodes almost nothing.
 */
export async function* watchLoad(
  admin: ClusterAdmin,
  options: WatchOptions,
): AsyncGenerator<RebalanceResult | Error> {
  const { signal, checks = 5, checkMs = 1000 } = options;
  for (let backoffFactor = 1; !signal.aborted;) {
    let outcome: RebalanceResult | Error;
    try {
      await awaitHotShard(admin, checks * backoffFactor, checkMs, signal);
      outcome = await rebalanceByLoad(admin, options);
    } catch (error) {
      if (signal.aborted) return;
      outcome = error as Error;
    }
    // Exponential backoff while nothing can be done, because each attempt runs MONITOR on a hot
    // node.
    const helped = !(outcome instanceof Error) && outcome.moves.length > 0 && !options.dryRun;
    backoffFactor = helped ? 1 : Math.min(MAX_BACKOFF_FACTOR, backoffFactor * 2);
    yield outcome;
  }
}

async function awaitHotShard(
  admin: ClusterAdmin,
  checks: number,
  checkMs: number,
  signal: AbortSignal,
): Promise<void> {
  let streak = { id: '', checks: 0 };
  while (streak.checks < checks) {
    // A check that fails, for example during a failover, counts as finding no hot shard.
    const [id = ''] = await Promise.all([
      findHotShard(admin, checkMs, signal).catch(() => undefined),
      sleep(checkMs, undefined, { signal }),
    ]);
    streak = { id, checks: id ? 1 + (id === streak.id ? streak.checks : 0) : 0 };
  }
}

async function findHotShard(
  admin: ClusterAdmin,
  checkMs: number,
  signal: AbortSignal,
): Promise<string | undefined> {
  const shards = sharedShards(await admin.topology());
  const rates = await Promise.all(
    shards.map(async (shard) => {
      const before = await readLoad(admin, shard);
      await sleep(checkMs, undefined, { signal });
      const { commands, timeMs } = loadBetween(before, await readLoad(admin, shard));
      return (commands / timeMs) * 1000;
    }),
  );
  const hottest = Math.max(...rates);
  const mean = rates.reduce((sum, rate) => sum + rate) / rates.length;
  return isHot(hottest, mean) ? shards[rates.indexOf(hottest)]!.id : undefined;
}

function isHot(perSecond: number, mean: number): boolean {
  return perSecond > Math.max(MIN_PER_SECOND, mean * HOT_FACTOR);
}
