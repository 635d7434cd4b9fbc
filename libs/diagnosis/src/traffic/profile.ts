/** All that `doorbuster traffic` reports about a log. This is also its JSON. */
import { keySlot, SLOT_COUNT } from '@doorbuster/redis-patterns';
import type { SkippedLines } from '../input/index.js';
import { sumOf } from '../statistics.js';
import { Periods } from './periods.js';
import type { Log } from './read-log.js';
import { findRates } from './seconds.js';
import { takeStretch } from './stretch.js';
import { evenShards, firstSlotOf, MAX_PLAYED_REQUESTS, whatIf } from './what-if/what-if.js';
import type { WhatIf, WhatIfOptions } from './what-if/what-if.js';
import { fitZipf, type ZipfFit } from './zipf.js';

/** The slots of this many top keys are calculated. The others count as evenly spread. */
export const MAX_RANKED_KEYS = 10_000;

export type ProfileOptions = WhatIfOptions & {
  top: number;
  /** What comes before the log's key in the Redis key. */
  prefix: string;
};

/** Times are ISO 8601, in UTC. */
export interface Profile {
  source: string;
  format: string;
  columns: Log['columns'] | null;
  requests: number;
  skipped: number;
  firstSkipped: SkippedLines['first'];
  unmatched: number;
  /** A lower limit if `maxError` is above 0. */
  distinctKeys: number;
  /** No count is too low by more than this. Each key also has its own limit. */
  maxError: number;
  keys: {
    key: string;
    count: number;
    maxError: number;
    share: number;
    slot: number;
    shard: number;
  }[];
  zipf: number | null;
  zipfFit: Omit<ZipfFit, 'exponent'> | null;
  /** The whole log, with no remedy. The first shard is number 1. */
  shards: { shard: number; slots: [number, number]; requests: number; share: number }[];
  /** Both are null for a log without times. */
  time: TimeProfile | null;
  whatIf: WhatIf | null;
}

export interface TimeProfile {
  from: string;
  to: string;
  /** The step of the log's times. `peak` counts the requests of one such step. */
  resolutionSeconds: number;
  peak: { at: string; requests: number };
  stretch: { from: string; seconds: number; requests: number };
  periodSeconds: number;
  /** A key is null if it was too rare to stay in memory. */
  periods: { from: string; requests: number; peak: number; key: string | null; share: number }[];
}

export function profileOf(log: Log, options: ProfileOptions): Profile {
  const { keys: counter, times, unmatched } = log.requests;
  const shardOf = evenShards(options.shards);
  const ranked = counter
    .top(MAX_RANKED_KEYS)
    .map(({ key: bytes, count, maxMissed }) => {
      const key = bytes.toString();
      const slot = keySlot(options.prefix + key);
      const share = count / counter.total;
      return { key, count, maxError: maxMissed, share, slot, shard: shardOf(slot) + 1 };
    })
    .sort((a, b) => b.count - a.count || (a.key < b.key ? -1 : 1));
  const zipf = fitZipf(ranked.map(({ count }) => count));

  return {
    source: log.name,
    format: log.format,
    columns: log.columns ?? null,
    requests: counter.total,
    skipped: log.skipped.count,
    firstSkipped: log.skipped.first,
    unmatched,
    distinctKeys: counter.minDistinct,
    maxError: counter.maxError,
    keys: ranked.slice(0, options.top),
    zipf: zipf?.exponent ?? null,
    zipfFit: zipf && { keys: zipf.keys, fit: zipf.fit, topOverLaw: zipf.topOverLaw },
    shards: shardsOf(ranked, counter.total, options.shards),
    ...(times.isEmpty ? { time: null, whatIf: null } : overTime(log, options)),
  };
}

function shardsOf(ranked: Profile['keys'], total: number, count: number): Profile['shards'] {
  const loads = new Array<number>(count).fill(0);
  for (const { shard, count } of ranked) loads[shard - 1]! += count;
  const restPerSlot = (total - sumOf(loads)) / SLOT_COUNT;
  return loads.map((load, index) => {
    const [first, next] = [firstSlotOf(index, count), firstSlotOf(index + 1, count)];
    const requests = load + Math.round(restPerSlot * next) - Math.round(restPerSlot * first);
    return { shard: index + 1, slots: [first, next - 1], requests, share: requests / total };
  });
}

function overTime(
  { requests }: Log,
  options: ProfileOptions,
): { time: TimeProfile; whatIf: WhatIf } {
  const { keys, times } = requests;
  const periods = new Periods(times);
  const rates = findRates(times, keys.total, (second, count) => periods.addSecond(second, count));
  const stretch = takeStretch(requests, rates, MAX_PLAYED_REQUESTS);
  // A key that has been dropped is rare, so any other name gives the same load.
  const redisKeys = stretch.ids.map((id) => options.prefix + (keys.nameOf(id) ?? id));
  return {
    time: {
      from: isoOf(times.first),
      to: isoOf(times.last),
      resolutionSeconds: rates.resolution,
      peak: { at: isoOf(rates.peak.second), requests: rates.peak.requests },
      stretch: { from: isoOf(stretch.from), seconds: stretch.seconds, requests: stretch.requests },
      periodSeconds: periods.seconds,
      periods: periods.withTopKeys().map(({ first, requests, peak, topId, topCount }) => ({
        ...{ from: isoOf(first), requests, peak },
        key: keys.nameOf(topId) ?? null,
        share: topCount / requests,
      })),
    },
    whatIf: whatIf(stretch, redisKeys, options),
  };
}

function isoOf(second: number): string {
  return new Date(second * 1000).toISOString().replace('.000', '');
}
