/** Turns measurements into figures and findings. This is a pure function. */
import type { ClusterDiagnosis } from '@doorbuster/contracts';
import { hottestOverMedian, medianOf, ratio, sumOf } from '../../statistics.js';
import type { Measurements, ShardMeasurements } from '../measurements.js';
import { rateOf, type ShowKey } from './explain.js';
import { findCauses } from './find-causes.js';

const MAX_LISTED = 5;
const BIG_BYTES = 1_000_000;

export interface DiagnosisOptions {
  /** The commands per second that a shard can serve, if it is capped. */
  cap?: number;
  /** Applied to every key and hash tag in the result, for example to redact secrets. */
  show?: ShowKey;
}

export function diagnose(
  measurements: Measurements,
  { cap = Infinity, show = (key) => key }: DiagnosisOptions = {},
): Omit<ClusterDiagnosis, 'cluster'> {
  const { keys } = measurements;
  const shards = measurements.shards.map(({ node, load, total: { perSecond } }) => {
    const cpu = load ? load.cpuMs / load.timeMs : 0;
    return { node, perSecond, busy: Math.max(cpu, perSecond / cap) };
  });
  const loads = Object.fromEntries(shards.map(({ node, perSecond }) => [node, perSecond]));
  const total = sumOf(Object.values(loads));
  const sum = (figure: (load: NonNullable<ShardMeasurements['load']>) => number): number =>
    sumOf(measurements.shards.map(({ load }) => (load ? figure(load) : 0)));

  return {
    findings: findCauses(measurements, show).map((found) => ({
      ...found,
      remedy: found.remedy.advice,
    })),
    shards,
    hottestOverMedian: hottestOverMedian(loads),
    topKeyOverMedian: ratio(keys[0]?.perSecond ?? null, medianOf(keys.map((key) => key.perSecond))),
    headroom: Math.max(0, 1 - Math.max(0, ...shards.map(({ busy }) => busy))),
    hitRatio: ratio(
      sum((load) => load.keyReads - load.keyMisses),
      sum((load) => load.keyReads),
    ),
    evictionsPerSecond: sum((load) => load.evictions / (load.timeMs / 1000)),
    keys: keys.slice(0, MAX_LISTED).map(({ key, slot, node, perSecond }) => ({
      key: show(key),
      slot,
      node,
      perSecond,
      share: perSecond / total,
    })),
    ...listCostly(measurements, show),
  };
}

/** The biggest and the slowest keys, and the costliest keys and slots by the servers' own counts. */
export function listCostly(
  measurements: Measurements,
  show: ShowKey,
): Pick<ClusterDiagnosis, 'bigKeys' | 'slowKeys' | 'serverKeys' | 'serverSlots'> {
  const { keys } = measurements;
  const worst = <Item>(
    of: (shard: ShardMeasurements) => Item[],
    by: (item: Item) => number,
  ): Item[] =>
    measurements.shards
      .flatMap(of)
      .sort((a, b) => by(b) - by(a))
      .slice(0, MAX_LISTED);
  const shown = <Item extends { key: string }>(item: Item): Item => ({
    ...item,
    key: show(item.key),
  });

  return {
    bigKeys: keys
      .filter(({ size = 0 }) => size >= BIG_BYTES)
      .sort((a, b) => b.size! - a.size!)
      .slice(0, MAX_LISTED)
      .map(({ key, size }) => shown({ key, bytes: size! })),
    slowKeys: worst(
      ({ slowKeys }) => slowKeys,
      ({ ms }) => ms,
    ).map(shown),
    serverKeys: worst(
      ({ serverKeys }) => serverKeys,
      ({ cpuMs }) => cpuMs,
    ).map((cost) =>
      shown({ ...cost, perSecond: rateOf(keys.filter(({ key }) => key === cost.key)) }),
    ),
    serverSlots: worst(
      ({ serverSlots }) => serverSlots,
      ({ cpuMs }) => cpuMs,
    ).map((cost) => ({
      ...cost,
      perSecond: rateOf(keys.filter(({ slot }) => slot === cost.slot)),
    })),
  };
}
