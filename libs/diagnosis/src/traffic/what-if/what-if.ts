/** Plays a log's busiest stretch against a deployment that the user describes. */
import { SLOT_COUNT } from '@doorbuster/redis-patterns';
import type { Stretch } from '../stretch.js';
import { predict, type Demand, type Deployment, type Prediction } from './predict.js';

export const MAX_PLAYED_REQUESTS = 100_000;
/** A detector needs a second to settle, which must be a small part of the whole. */
const MIN_PLAYED_SECONDS = 30;

export type WhatIfOptions = Omit<Deployment, 'shardOf'> & {
  /** The mean requests per second, in place of the log's own. */
  rate?: number;
};

export interface WhatIf {
  shards: number;
  gateways: number;
  hotKeyRate: number;
  rate: number;
  /** How many keys became hot at a gateway. */
  hotKeys: number;
  remedies: (Omit<Prediction, 'commands'> & { perSecond: number[] })[];
}

/** The first slot of a shard in a new cluster, as `redis-cli --cluster create` divides them. */
export function firstSlotOf(shard: number, shards: number): number {
  return Math.round((shard * SLOT_COUNT) / shards);
}

export function evenShards(shards: number): (slot: number) => number {
  const owners = new Uint16Array(SLOT_COUNT);
  for (let shard = 1; shard < shards; shard++) owners.fill(shard, firstSlotOf(shard, shards));
  return (slot) => owners[slot]!;
}

/** `keys` has the Redis key at each of the stretch's ranks. */
export function whatIf(stretch: Stretch, keys: string[], options: WhatIfOptions): WhatIf {
  const { sample } = stretch;
  const { shards, gateways, hotKeyRate, rate = stretch.requests / stretch.seconds } = options;
  // A sample is played faster than the log's clock, so that the detectors see the true rate.
  const seconds = sample.length / rate;
  const rounds =
    options.rate === undefined
      ? 1
      : Math.min(
          Math.ceil(MIN_PLAYED_SECONDS / seconds),
          Math.floor(MAX_PLAYED_REQUESTS / sample.length),
        );
  function* reads(): Demand['reads'] {
    for (let round = 0; round < rounds; round++) {
      for (const { at, rank } of sample) {
        yield { atMs: (round + at / stretch.seconds) * seconds * 1000, rank };
      }
    }
  }

  const { hotKeys, predictions } = predict(
    { keys, reads: reads() },
    { ...options, shardOf: evenShards(shards) },
  );
  const remedies = predictions.map(({ commands, ...prediction }) => ({
    ...prediction,
    perSecond: commands.map((count) => count / (rounds * seconds)),
  }));
  return { shards, gateways, hotKeyRate, rate, hotKeys, remedies };
}
