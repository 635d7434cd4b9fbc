/**
 * Watches one node:
 *
 *   INFO ── quiet period ── INFO ── MONITOR, and the node's own counters ── INFO
 *
 * The quiet period shows the node without MONITOR. It gives the bytes that the node really sends,
 * and the comparison that tells what MONITOR cost.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import {
  loadBetween,
  readLoad,
  sampleNode,
  type ClusterAdmin,
  type NodeLoad,
  type NodeSample,
  type SampleOptions,
} from '@doorbuster/cluster-ops';
import type { ShardMeasurements } from '../measurements.js';
import { reach, type NamedAddress } from './discover.js';
import type { Gaps, Step } from './gaps.js';
import { startKeyCounts, startSlotCounts, type KeyCounts } from './server-counts.js';

const QUIET_SHARE = 0.2;
const MAX_QUIET_MS = 300;
/** If we are killed, the node stops counting keys this long after the planned end. */
const GRACE_SECONDS = 5;

export interface WatchOptions extends SampleOptions {
  /** Both periods together. */
  durationMs: number;
  /** False leaves only the node's own counters. */
  monitor?: boolean;
}

/** Null is a step that failed, or that the node does not offer. */
export interface Watched {
  node: string;
  quiet: NodeLoad | null;
  load: NodeLoad | null;
  sample: NodeSample | null;
  keyCounts: KeyCounts | null;
  serverSlots: ShardMeasurements['serverSlots'];
}

/** Returns null for a node that does not answer, and for a replica that nobody reads from. */
export async function watchNode(
  admin: ClusterAdmin,
  node: NamedAddress,
  role: 'standalone' | 'primary' | 'replica',
  options: WatchOptions,
  gaps: Gaps,
): Promise<Watched | null> {
  const { signal, monitor = true } = options;
  const attempt = <Result>(step: Step, work: Promise<Result>): Promise<Result | null> =>
    gaps.attempt(node.name, step, work);
  if ((await attempt('connect', reach(admin, node))) === null) return null;
  const redis = admin.node(node);
  const isReplica = role === 'replica';

  let previous = await attempt('INFO', readLoad(admin, node));
  const nextLoad = async (): Promise<NodeLoad | null> => {
    const before = previous;
    previous &&= await attempt('INFO', readLoad(admin, node));
    return before && previous && loadBetween(before, previous);
  };
  const quietMs = Math.min(MAX_QUIET_MS, QUIET_SHARE * options.durationMs);
  await sleep(quietMs, undefined, { signal });
  const quiet = await nextLoad();
  if (isReplica && quiet?.keyReads === 0) return null;

  const durationMs = options.durationMs - quietMs;
  const maxSeconds = Math.ceil(durationMs / 1000) + GRACE_SECONDS;
  const endSlots =
    role === 'primary' && (await attempt('CLUSTER SLOT-STATS', startSlotCounts(redis)));
  const endKeys = !isReplica && (await attempt('HOTKEYS', startKeyCounts(redis, maxSeconds)));
  const watched: Watched = {
    node: node.name,
    quiet,
    load: null,
    sample: null,
    keyCounts: null,
    serverSlots: [],
  };
  try {
    // A replica's MONITOR also shows the writes that its primary passes on.
    const sampling = { ...options, durationMs, onlyReads: isReplica };
    if (monitor) watched.sample = await attempt('MONITOR', sampleNode(admin, node, sampling));
    else gaps.add(node.name, 'MONITOR', 'it was switched off');
    if (!watched.sample && redis.status === 'ready') await sleep(durationMs, undefined, { signal });
    watched.load = await nextLoad();
  } finally {
    if (endKeys) watched.keyCounts = await attempt('HOTKEYS', endKeys());
  }
  if (endSlots) watched.serverSlots = (await attempt('CLUSTER SLOT-STATS', endSlots())) ?? [];
  return watched;
}
