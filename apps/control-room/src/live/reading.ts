/** What a snapshot means, in figures and in words. */
import type { RoomNode, RoomReads, Snapshot } from '@doorbuster/contracts';
import type { Live } from '../api/live';
import { rateOf, sentence, sum, whole } from '../format';

/** Below these, a difference between shards is chance. */
const QUIET_PER_SECOND = 30;
const SKEW = { times: 2, perSecond: 40 };
const FAILING_SHARE = 0.1;
const SHORTFALL = { share: 0.7, snapshots: 9 };

export interface Verdict {
  tone?: 'good' | 'warn' | 'bad';
  headline: string;
  detail: string;
  /** The shard that stands out. */
  hot?: RoomNode;
}

export function verdictOf({ clusters, cap, crowd, reads }: Snapshot): Verdict {
  const shards = clusters.cache.filter(({ role }) => role === 'primary');
  const silent = shards.find(({ answers }) => !answers);
  const [top, ...others] = shards.toSorted((a, b) => rateOf(b) - rateOf(a));
  if (!top || silent) {
    const headline = `${sentence(silent?.name ?? 'the cache')} does not answer`;
    return { tone: 'bad', headline, detail: 'Its products are read from Postgres meanwhile.' };
  }

  const total = sum(shards.map(rateOf));
  const served = servedBy(reads);
  const failed = reads?.failedPerSecond ?? 0;
  if (Math.max(total, served + failed) < Math.min(QUIET_PER_SECOND, cap ?? Infinity)) {
    const detail = crowd
      ? 'Too few reads so far to tell the shards apart.'
      : 'Send a crowd, and watch where its reads land.';
    return { headline: 'All quiet', detail };
  }

  const rest = others.length > 0 ? sum(others.map(rateOf)) / others.length : rateOf(top);
  const isSkewed = rateOf(top) > Math.max(rest * SKEW.times, rest + SKEW.perSecond);
  const name = sentence(top.name);
  const compared = `It gets ${whole(rateOf(top))} commands a second, the others about ${whole(rest)} each.`;
  if (cap !== null && rateOf(top) > cap) {
    if (rest > cap) {
      const detail = `They get ${whole(total)} commands a second, and are capped at ${whole(cap)} each.`;
      return { tone: 'bad', headline: 'The whole cache is overloaded', detail };
    }
    const detail = `${compared} Every product on it waits.`;
    return { tone: 'bad', headline: `${name} is melting`, detail, hot: top };
  }
  // Shards are level, too, when no read reaches them.
  if (failed > served * FAILING_SHARE) {
    const detail = `${whole(failed)} a second are refused or time out, and ${whole(served)} are served.`;
    return { tone: 'bad', headline: 'Reads are failing', detail };
  }
  if (isSkewed) return { tone: 'warn', headline: `${name} runs hot`, detail: compared, hot: top };
  const detail = `The shop serves ${whole(served)} reads a second, and the busiest shard gets ${whole(rateOf(top))} commands.`;
  return { tone: 'good', headline: 'The shards are level', detail };
}

/** A busy machine may hold k6 back, and then nothing melts. That must not pass for good news. */
export function shortfallOf({ now, history }: Live): string | undefined {
  const recent = history.slice(-SHORTFALL.snapshots);
  const isShort = ({ crowd, reads }: Snapshot): boolean =>
    !!crowd?.endsAt &&
    !!reads &&
    servedBy(reads) + reads.failedPerSecond < crowd.rate * SHORTFALL.share;
  if (recent.length === SHORTFALL.snapshots && recent.every(isShort))
    return `Far fewer than the crowd’s ${now.crowd!.rate} requests a second get through: is this machine busy?`;
}

const servedBy = (reads: RoomReads | null): number => sum(Object.values(reads?.byTier ?? {}));

/** The time within which this share of the reads were served, taking each bucket as evenly filled. */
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
