/** Summarizes a snapshot in a headline and a few figures. */
import type { RoomNode, RoomReads, Snapshot } from '@doorbuster/contracts';
import type { Live } from '../api/live';
import { percent, rateOf, sum, rounded } from '../format';
import { isOn } from './guide-steps';

/** With fewer commands per second on all shards together, even equal figures are chance. */
const MIN_TO_COMPARE = 20;
/** With fewer on the busiest shard, a difference may be chance. The diagnosis has the same limit. */
const MIN_TO_STAND_OUT = 50;
const EVEN_WITHIN = { timesTheRest: 2, timesTheQuietest: 3 };
const FAILING_SHARE = 0.1;
const SHORTFALL = { share: 0.7, snapshots: 9 };

export interface Summary {
  /** No tone means that the state is unknown. */
  tone?: 'good' | 'warn' | 'bad';
  headline: string;
  detail: string;
  /** The shard that stands out. */
  hot?: RoomNode;
}

/** The first that applies: what hides the load, what hurts, and then how the load is spread. */
export function summarize(now: Snapshot): Summary {
  const shards = now.clusters.cache
    .filter(({ role }) => role === 'primary')
    .toSorted((a, b) => rateOf(b) - rateOf(a));
  return (
    outage(now, shards) ??
    overload(now, shards) ??
    failingReads(now) ??
    unusualSetUp(now, shards) ??
    spread(now, shards)
  );
}

function outage({ services }: Snapshot, shards: RoomNode[]): Summary | undefined {
  const gateways = services.filter(({ service }) => service === 'gateway');
  const silentGateways = gateways.filter(({ answers }) => !answers).length;
  if (silentGateways > 0) {
    const headline =
      gateways.length === 1
        ? 'The gateway does not answer'
        : `Gateways that do not answer: ${silentGateways} of ${gateways.length}`;
    const detail = 'Requests that go there do not reach the shards, and are not in these figures.';
    return { tone: 'bad', headline, detail };
  }
  const silent = shards.find(({ answers }) => !answers);
  if (shards.length > 0 && !silent) return undefined;
  const headline = `${silent?.name ?? 'The cache'} does not answer`;
  return { tone: 'bad', headline, detail: 'Its products are read from Postgres meanwhile.' };
}

function overload({ cap }: Snapshot, shards: RoomNode[]): Summary | undefined {
  const top = shards[0]!;
  if (cap === null || rateOf(top) <= cap) return undefined;
  if (shards.length > 1 && shards.every((shard) => rateOf(shard) > cap)) {
    const detail = `The shards get ${rounded(sum(shards.map(rateOf)))} commands per second, and are capped at ${rounded(cap)} each.`;
    return { tone: 'bad', headline: 'The whole cache is overloaded', detail };
  }
  const detail = `${compare(shards)} Every product on it waits.`;
  return { tone: 'bad', headline: `${top.name} is overloaded`, detail, hot: top };
}

function failingReads({ reads }: Snapshot): Summary | undefined {
  const [served, failed] = [servedBy(reads), reads?.failedPerSecond ?? 0];
  if (failed <= served * FAILING_SHARE) return undefined;
  const detail = `Per second, ${rounded(failed)} are refused or time out, and ${rounded(served)} are served.`;
  return { tone: 'bad', headline: 'Reads are failing', detail };
}

function unusualSetUp(now: Snapshot, shards: RoomNode[]): Summary | undefined {
  if (!isOn(now, 'productCache')) {
    const detail = 'Products are read from Postgres, so the shards do not show the load.';
    return { tone: 'warn', headline: 'The product cache is off', detail };
  }
  if (shards.length > 1) return undefined;
  return { tone: 'warn', headline: `All slots are on ${shards[0]!.name}`, detail: compare(shards) };
}

function spread({ reads, crowd, lab }: Snapshot, shards: RoomNode[]): Summary {
  if (shards.some(({ load }) => !load)) {
    return { headline: 'Measuring the load', detail: 'A rate needs two answers from each shard.' };
  }
  const top = shards[0]!;
  const rates = shards.map(rateOf);
  const isHot = rateOf(top) > restOf(shards) * EVEN_WITHIN.timesTheRest;
  const isEven = !isHot && rateOf(top) <= rates.at(-1)! * EVEN_WITHIN.timesTheQuietest;
  const each = `The shards get ${rates.map(rounded).join(', ')} commands per second.`;

  if (isEven ? sum(rates) < MIN_TO_COMPARE : rateOf(top) < MIN_TO_STAND_OUT) {
    const isIdle = !crowd && !lab && sum(rates) + servedBy(reads) < MIN_TO_COMPARE;
    const detail = isIdle ? 'Send a crowd, and watch where its reads go.' : each;
    return { headline: 'Too little traffic to judge', detail };
  }
  if (isHot)
    return { tone: 'warn', headline: `${top.name} is hot`, detail: compare(shards), hot: top };
  if (!isEven) return { tone: 'warn', headline: 'The load is uneven', detail: each };
  const detail = reads
    ? `The shop serves ${rounded(servedBy(reads))} reads per second, and the busiest shard gets ${rounded(rateOf(top))} commands.`
    : each;
  return { tone: 'good', headline: 'The load is even', detail };
}

/** The mean rate of all shards but the first. */
const restOf = (shards: RoomNode[]): number =>
  sum(shards.slice(1).map(rateOf)) / (shards.length - 1);

function compare(shards: RoomNode[]): string {
  const rate = rounded(rateOf(shards[0]!));
  const gets = `It gets ${rate} ${rate === '1' ? 'command' : 'commands'} per second`;
  return shards.length > 1
    ? `${gets}, the others about ${rounded(restOf(shards))} each.`
    : `${gets}, and no other node owns a slot.`;
}

/** The line under a shard's gauge. A shard cannot be more than fully busy, but more can be asked. */
export function describeShard(node: RoomNode, cap: number | null): string {
  if (!node.answers) return 'no answer';
  if (node.hasJustRestarted) return 'restarted';
  if (node.role === 'spare') return 'spare';
  if (!node.load) return 'measuring';
  if (cap === null) return `CPU ${percent(node.load.cpu)}`;
  return `${rateOf(node) > cap ? 'demand: ' : ''}${percent(rateOf(node) / cap)} of cap`;
}

/**
 * On a busy machine k6 may send too few requests to overload a shard. That must not look like a
 * success.
 */
export function shortfallOf({ now, history }: Live): string | undefined {
  const recent = history.slice(-SHORTFALL.snapshots);
  const isShort = ({ crowd, reads, services }: Snapshot): boolean =>
    !!crowd?.endsAt &&
    services.every(({ answers }) => answers) &&
    !!reads &&
    servedBy(reads) + reads.failedPerSecond < crowd.rate * SHORTFALL.share;
  if (recent.length === SHORTFALL.snapshots && recent.every(isShort))
    return `Far fewer than the crowd’s ${now.crowd!.rate} requests per second get through: is this machine busy?`;
}

const servedBy = (reads: RoomReads | null): number => sum(Object.values(reads?.byTier ?? {}));
