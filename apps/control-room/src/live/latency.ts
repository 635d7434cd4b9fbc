import type { RoomReads } from '@doorbuster/contracts';
import { sum } from '../format';

/**
 * The time within which this share of the reads were served, by linear interpolation inside its
 * bucket.
 */
export function latencyAt(share: number, reads: RoomReads | null): number | null {
  const buckets = reads?.latency ?? [];
  let wanted = share * sum(buckets.map(({ perSecond }) => perSecond));
  let from = 0;
  for (const { upToMs, perSecond } of buckets) {
    const to = upToMs ?? from;
    if (perSecond > 0 && wanted <= perSecond) return from + ((to - from) * wanted) / perSecond;
    [wanted, from] = [wanted - perSecond, to];
  }
  return null;
}
