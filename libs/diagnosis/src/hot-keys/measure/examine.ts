/** Measures the shards of a cluster, or a standalone server as one shard. */
import { busiestFirst, mergeTraffic, nameKey, type ClusterAdmin } from '@doorbuster/cluster-ops';
import {
  totalOf,
  type KeyLoad,
  type Measurements,
  type ShardMeasurements,
} from '../measurements.js';
import { applyKeyCounts, keysFromCounts } from './apply-key-counts.js';
import type { Layout, Shard } from './discover.js';
import { estimateCosts } from './estimate-costs.js';
import { Gaps } from './gaps.js';
import { readSizes } from './read-sizes.js';
import { readSlowKeys } from './read-slow-keys.js';
import { watchNode, type Watched, type WatchOptions } from './watch-node.js';

export interface Examination extends Measurements {
  /** Every node that answered, with what was done to it. */
  watched: Watched[];
}

interface ExaminedShard {
  watched: Watched[];
  keys: KeyLoad[];
  shard?: ShardMeasurements;
}

/** For the shop and its labs: the live primaries of a cluster. Throws if one cannot be sampled. */
export async function examine(admin: ClusterAdmin, options: WatchOptions): Promise<Measurements> {
  const shards = (await admin.topology())
    .filter(({ role, failed }) => role === 'primary' && !failed)
    .map((primary) => ({ primary, replicas: [] }));
  const gaps = new Gaps(options.signal);
  const examination = await examineLayout(admin, { source: 'cluster', shards }, options, gaps);
  const gap = gaps.list.find(({ step }) => step === 'connect' || step === 'MONITOR');
  if (gap) throw new Error(`${gap.node} cannot be monitored: ${gap.reason}`);
  return examination;
}

/** Measures what it can, and records the rest in `gaps`. */
export async function examineLayout(
  admin: ClusterAdmin,
  { source, shards }: Layout,
  options: WatchOptions,
  gaps: Gaps,
): Promise<Examination> {
  const role = source === 'cluster' ? 'primary' : 'standalone';
  const examining = shards.map((shard) => examineShard(admin, shard, role, options, gaps));
  // After an abort, every node must have ended its HOTKEYS session before the caller disconnects.
  await Promise.allSettled(examining);
  const examined = await Promise.all(examining);
  return {
    source,
    keys: examined.flatMap(({ keys }) => keys).sort(busiestFirst),
    shards: examined.flatMap(({ shard }) => shard ?? []),
    watched: examined.flatMap(({ watched }) => watched),
  };
}

async function examineShard(
  admin: ClusterAdmin,
  { primary, replicas }: Shard,
  role: 'primary' | 'standalone',
  options: WatchOptions,
  gaps: Gaps,
): Promise<ExaminedShard> {
  const [own, ...copies] = await Promise.all([
    watchNode(admin, primary, role, options, gaps),
    ...replicas.map((replica) => watchNode(admin, replica, 'replica', options, gaps)),
  ]);
  if (!own) return { watched: [], keys: [] };
  const { node, quiet, load, sample, keyCounts, serverSlots } = own;
  const watched = [own, ...copies.filter((copy) => copy !== null)];
  const slowKeys = await gaps.attempt(node, 'SLOWLOG GET', readSlowKeys(admin.node(primary)));
  const serverKeys = [...(keyCounts?.cpuMs ?? [])].map(([printed, cpuMs]) => ({
    key: nameKey(printed).key,
    cpuMs,
    bytes: keyCounts!.bytes.get(printed) ?? null,
  }));
  const shard = { node, load, slowKeys: slowKeys ?? [], serverKeys, serverSlots };

  if (!sample) {
    if (!keyCounts || !load?.commands) return { watched, keys: [] };
    const { keys, total } = keysFromCounts(node, keyCounts, load);
    return { watched, keys, shard: { ...shard, seconds: keyCounts.seconds, total, isByCpu: true } };
  }
  // The reads on a replica count for its shard. The primary's own totals then do not fit.
  const isAlone = watched.length === 1;
  const traffic = isAlone
    ? sample.keys
    : mergeTraffic(
        watched.flatMap((each) => each.sample?.keys ?? []).map((key) => ({ ...key, node })),
      );
  const sizes = await readSizes(admin, primary, traffic, gaps);
  const periods = watched
    .flatMap((each) => [each.quiet, each.load])
    .filter((each) => each !== null);
  const keys = estimateCosts(traffic, sizes, isAlone ? quiet : null, periods);
  if (keyCounts && isAlone) applyKeyCounts(keys, keyCounts);
  return { watched, keys, shard: { ...shard, seconds: sample.seconds, total: totalOf(keys) } };
}
