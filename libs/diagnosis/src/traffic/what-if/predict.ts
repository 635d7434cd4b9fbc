/**
 * Predicts the load of each shard. The reads go to the gateways at random, and each gateway has the
 * real `HotKeyDetector`, on a clock that the reads move.
 */
import { HotKeyDetector, keySlot } from '@doorbuster/redis-patterns';
import { medianOf, ratio } from '../../statistics.js';
import { seededRandom } from '../random.js';
import { remedies, type Read, type RemedyName, type Setup } from './remedies.js';

export type Deployment = Pick<Setup, 'shards' | 'gateways' | 'shardOf' | 'maxAgeMs'> & {
  /** The reads per second, at one gateway, that make a key hot. */
  hotKeyRate: number;
};

export interface Demand {
  /** The Redis key at each rank. */
  keys: string[];
  /** In order of time. */
  reads: Iterable<Pick<Read, 'atMs' | 'rank'>>;
}

export interface Prediction {
  remedy: RemedyName;
  /** The commands on each shard, and then on the node that the remedy adds, if it adds one. */
  commands: number[];
  hottestOverMedian: number | null;
}

export function predict(
  { keys, reads: demand }: Demand,
  deployment: Deployment,
): { hotKeys: number; predictions: Prediction[] } {
  const { shards, gateways, shardOf, hotKeyRate } = deployment;
  const slots = keys.map((key) => keySlot(key));
  const homes = slots.map((slot) => shardOf(slot));
  let nowMs = 0;
  const detectors = Array.from(
    { length: gateways },
    () => new HotKeyDetector({ hotPerSecond: () => hotKeyRate, now: () => nowMs }),
  );
  const random = seededRandom();
  const hotRanks = new Set<number>();
  const reads = Array.from(demand, ({ atMs, rank }): Read => {
    nowMs = atMs;
    const gateway = Math.floor(random() * gateways);
    const isHot = detectors[gateway]!.record(keys[rank]!);
    if (isHot) hotRanks.add(rank);
    return { atMs, rank, slot: slots[rank]!, shard: homes[rank]!, gateway, isHot };
  });

  const topKey = { slot: slots[0]!, shard: homes[0]! };
  const predictions = Object.entries(remedies).map(([remedy, create]): Prediction => {
    const commands = new Array<number>(shards).fill(0);
    const send = (node: number): void => void (commands[node] = (commands[node] ?? 0) + 1);
    reads.forEach(create({ ...deployment, topKey, send }));
    const hottestOverMedian = ratio(Math.max(...commands), medianOf(commands));
    return { remedy: remedy as RemedyName, commands, hottestOverMedian };
  });
  return { hotKeys: hotRanks.size, predictions };
}
