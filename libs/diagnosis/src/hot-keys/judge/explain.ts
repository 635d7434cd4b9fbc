/** Tells why a key, or the keys of one hash tag, get so many commands. */
import type { HotCause } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { sumOf } from '../../statistics.js';
import type { KeyLoad, ShardMeasurements } from '../measurements.js';
import { REMEDIES, type Remedy } from './remedies.js';

/** One entity may have a few keys under its tag. With more keys, the tag is a partition key. */
const MAX_KEYS_PER_ENTITY = 10;
/** One script may write a few keys, and then no single key has half of the entity's commands. */
const MAX_KEYS_PER_WRITE = 3;
const REFILL_SHARE = 0.2;

const DATE = /(?<!\d)20\d\d([-/]?)(0[1-9]|1[0-2])\1[0-3]\d/;

export type ShowKey = (key: string) => string;

export interface Explanation {
  cause: HotCause;
  subject: string;
  /** Words that can follow "and". */
  sign: string;
  remedy: Remedy;
}

export const rateOf = (keys: KeyLoad[]): number => sumOf(keys.map((key) => key.perSecond));

/** The hash tag with its braces, or the whole key if it has none. */
export function hashedPartOf(key: string): string {
  const open = key.indexOf('{');
  const close = open < 0 ? -1 : key.indexOf('}', open);
  return close > open + 1 ? key.slice(open, close + 1) : key;
}

/**
 * The misses per second that may be this key's. A node counts only all of its misses, so the reads
 * of other keys that do not exist are taken off. Keys without a size count like those with one.
 */
export function missesOf(key: KeyLoad, keys: KeyLoad[], load: ShardMeasurements['load']): number {
  if (!load) return 0;
  const readsOf = (some: KeyLoad[]): number => sumOf(some.map(({ reads }) => reads));
  const others = keys.filter((other) => other !== key && other.node === key.node);
  const sized = readsOf(others.filter(({ size }) => size !== undefined));
  const absentShare = sized && readsOf(others.filter(({ size }) => size === 0)) / sized;
  return load.keyMisses / (load.timeMs / 1000) - absentShare * readsOf(others);
}

/** `group` is the busiest first, and the misses are those of its first key. */
export function explain(group: KeyLoad[], missesPerSecond: number, show: ShowKey): Explanation {
  const top = group[0]!;
  const place = hashedPartOf(top.key);
  const found = (
    cause: Exclude<HotCause, 'popular-entity'>,
    subject: string,
    sign: string,
  ): Explanation => ({ cause, subject: show(subject), sign, remedy: REMEDIES[cause] });

  if (DATE.test(place)) {
    return found('time-based-key', place, 'its date sends all of one day to one slot');
  }
  if (
    group.length > MAX_KEYS_PER_ENTITY &&
    rateOf(group.slice(0, MAX_KEYS_PER_WRITE)) < rateOf(group) / 2
  ) {
    const keys =
      (group.some((key) => key.isStandIn) ? 'at least ' : '') + formatFigure(group.length);
    return found('bad-partition-key', place, `${keys} keys share this hash tag, and so one slot`);
  }
  // Without the misses, this would be a key that is read, changed and written back.
  const { get = 0, set = 0, setex = 0, psetex = 0 } = top.byCommand;
  const refills = set + setex + psetex;
  if (Math.min(get, refills) >= REFILL_SHARE * top.perSecond && missesPerSecond >= refills / 2) {
    return found('herd', top.key, 'its readers seem to miss together and all try to refill it');
  }
  const kind = top.reads >= top.perSecond / 2 ? 'reads' : 'writes';
  const readShare = top.reads / top.perSecond;
  const sign = `${formatFigure(kind === 'reads' ? readShare : 1 - readShare, '%')} of them are ${kind}`;
  return { cause: 'popular-entity', subject: show(top.key), sign, remedy: REMEDIES[kind] };
}
