/**
 * Decides what deserves an alert. A key can be hot by its commands, its bytes or its CPU time, and
 * a shard can be hot without any such key.
 *
 * A large share is not enough: each of four evenly used keys has 25%, and so has a key that was seen
 * once among four commands. So a key must also stand out from the others, by more than chance.
 */
import type { HotKeyFinding } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { groupBy } from '@doorbuster/redis-patterns';
import { hottestOverMedian, medianOf } from '../../statistics.js';
import {
  totalOf,
  type KeyLoad,
  type Measurements,
  type ShardMeasurements,
} from '../measurements.js';
import { explain, hashedPartOf, missesOf, rateOf, type ShowKey } from './explain.js';
import { REMEDIES, type Remedy } from './remedies.js';

/** Below this rate, no node is overloaded. A file has no such limit, as it may be an extract. */
export const MIN_PER_SECOND = 50;
/** This catches what the shard alert misses: on three shards, that needs one key to get 57%. */
export const SHARE_ALERT = 0.2;
const MIN_RATIO_TO_OTHERS = 1.5;
/** A count of n is uncertain by √n. This many times that is taken off before it is compared. */
const DEVIATIONS = 3;
const MIN_COUNT = 20;

const SHARD_ALERT = 5;
/** A few keys often fall on one shard by chance. */
const MIN_PLACES_ON_HOT_SHARD = 20;

/** A command on a costly key takes this many times the bytes or the time of the median key's. */
const MIN_COST_RATIO = 5;
const MIN_COSTLY_COUNT = 5;
const COSTS = [
  { figure: 'bytesPerSecond', cause: 'big-key', min: 100_000, of: 'all bytes' },
  { figure: 'cpu', cause: 'expensive-command', min: 0.05, of: 'the time in commands' },
] as const;

export interface Finding extends Omit<HotKeyFinding, 'remedy'> {
  remedy: Remedy;
}

/** Those by commands come first, the heaviest first. */
export function findCauses(measurements: Measurements, show: ShowKey): Finding[] {
  const busy = busyKeys(measurements, show);
  const found = busy.length > 0 ? busy : unevenSlots(measurements);
  return [...found, ...costlyKeys(measurements, show)];
}

/** A cluster chooses a key's slot by its hash tag, so all keys of one tag are judged together. */
function placesOf({ source, keys }: Measurements): KeyLoad[][] {
  const placeOf = (key: string): string => (source === 'standalone' ? key : hashedPartOf(key));
  return [...groupBy(keys, ({ database, key }) => `${database} ${placeOf(key)}`).values()];
}

function busyKeys(measurements: Measurements, show: ShowKey): Finding[] {
  const { source, shards } = measurements;
  const total = totalOf(shards.map((shard) => shard.total)).perSecond;
  const places = placesOf(measurements).sort((a, b) => rateOf(b) - rateOf(a));
  const minRate = Math.max(SHARE_ALERT * total, source === 'file' ? 0 : MIN_PER_SECOND);
  const quietest = Math.min(...shards.map((shard) => shard.total.perSecond));

  return places.flatMap((group) => {
    const rate = rateOf(group);
    if (rate < minRate) return [];
    const shard = shardOf(measurements, group[0]!);
    const count = rate * shard.seconds;
    const surely = (count - DEVIATIONS * Math.sqrt(count)) / shard.seconds;
    const typical = medianOf(places.filter((other) => other !== group).map(rateOf)) ?? 0;
    if (count < MIN_COUNT || surely < MIN_RATIO_TO_OTHERS * typical) return [];
    // A few busy tags that load the shards evenly, such as a queue's partitions, are no problem.
    if (shards.length > 1 && shard.total.perSecond < MIN_RATIO_TO_OTHERS * quietest) return [];

    const misses = missesOf(group[0]!, measurements.keys, shard.load);
    const { sign, ...cause } = explain(group, misses, show);
    const share = formatFigure(rate / total, '%');
    const evidence = shard.isByCpu
      ? `It has ${share} of the time in commands. Only MONITOR can tell which commands they are.`
      : `It gets ${share} of all commands, and ${sign}.`;
    return [{ ...cause, node: shard.node, evidence }];
  });
}

function costlyKeys(measurements: Measurements, show: ShowKey): Finding[] {
  const keys = measurements.keys.filter(({ isStandIn }) => !isStandIn);
  const total = totalOf(measurements.shards.map((shard) => shard.total));
  const findings = new Map<KeyLoad, Finding>();

  for (const { figure, cause, min, of } of COSTS) {
    if (!total[figure]) continue;
    const minCost = Math.max(SHARE_ALERT * total[figure], measurements.source === 'file' ? 0 : min);
    const costOfCommand = (key: KeyLoad): number => key[figure]! / key.perSecond;
    const costly = keys.filter((key) => key[figure]! >= minCost && !findings.has(key));
    for (const key of costly.sort((a, b) => b[figure]! - a[figure]!)) {
      const typical = medianOf(
        measurements.keys.filter((other) => other !== key).map(costOfCommand),
      );
      const { seconds, isByCpu, load } = shardOf(measurements, key);
      const count = Math.round(key.perSecond * seconds);
      const standsOut = typical !== null && costOfCommand(key) >= MIN_COST_RATIO * typical;
      if (count < MIN_COSTLY_COUNT || !standsOut) continue;
      // Redis times a command by the clock, so a wait for a CPU looks like work. This figure does not.
      if (figure === 'cpu' && load && load.cpuMs / load.timeMs < min) continue;

      const cost = costOfCommand(key);
      const each = figure === 'cpu' ? formatFigure(cost * 1000, 'ms') : formatFigure(cost, 'B');
      const commands = `${formatFigure(key.perSecond / total.perSecond, '%')} of the commands`;
      const detail = isByCpu ? '' : ` with ${commands}, about ${each} each`;
      const evidence = `It has ${formatFigure(key[figure]! / total[figure], '%')} of ${of}${detail}.`;
      findings.set(key, {
        cause,
        subject: show(key.key),
        node: key.node,
        evidence,
        remedy: REMEDIES[cause],
      });
    }
  }
  return [...findings.values()];
}

function unevenSlots(measurements: Measurements): Finding[] {
  const loads = measurements.shards.map(({ node, total }) => [node, total.perSecond] as const);
  const [node, perSecond] = loads.toSorted(([, a], [, b]) => b - a)[0] ?? ['', 0];
  // There is no ratio if the median shard is idle.
  const skew = hottestOverMedian(Object.fromEntries(loads)) ?? Infinity;
  if (perSecond < MIN_PER_SECOND || skew < SHARD_ALERT) return [];
  const places = placesOf(measurements).filter(([key]) => key!.node === node);
  if (places.length < MIN_PLACES_ON_HOT_SHARD) return [];
  const evidence = `It gets ${SHARD_ALERT}x the median shard's commands or more, over many keys.`;
  return [
    { cause: 'uneven-slots', subject: node, node, evidence, remedy: REMEDIES['uneven-slots'] },
  ];
}

function shardOf({ shards }: Measurements, key: KeyLoad): ShardMeasurements {
  return shards.find(({ node }) => node === key.node)!;
}
