/** Reads the counters that Redis and the gateways keep anyway, so the load generator does no more. */
import { setTimeout as sleep } from 'node:timers/promises';
import { countCommands, type ClusterAdmin } from '@doorbuster/cluster-ops';

/** A frozen process must not hold up the readings of the others. */
const ANSWER_WITHIN_MS = 1000;
/** Admin calls are the lab's own preparation, and a stream lasts as long as its shopper stays. */
const REQUESTS =
  /^gateway_request_seconds_(sum|count)\{route="\w+ \/api\/(?!admin|events)[^"]*",status="(\d+)"} (\S+)$/gm;

export interface RequestCounters {
  answered: number;
  /** The total time of the answered requests. A fast error must not count as good latency. */
  answeredMs: number;
  /** With 429 or 5xx. */
  failed: number;
}

/** Each source has the time of its own answer. One that did not answer is missing. */
export type Readings<Counters> = Record<string, Counters & { atMs: number }>;

export interface Sample {
  atMs: number;
  shards: Readings<{ commands: number }>;
  gateways: Readings<RequestCounters>;
}

export async function takeSample(
  admin: ClusterAdmin,
  gateways: readonly string[],
  withReplicas: boolean,
): Promise<Sample> {
  const atMs = performance.now();
  const readShards = async (): Promise<Sample['shards']> => {
    const nodes = (await admin.topology().catch(() => [])).filter(
      ({ slots, role }) => slots.length > 0 || (withReplicas && role === 'replica'),
    );
    return collect(
      nodes.map((node) => [
        node.name,
        countCommands(admin, node).then((commands) => ({ commands })),
      ]),
    );
  };
  const [shards, requests] = await Promise.all([
    readShards(),
    collect(gateways.map((url) => [url, readGateway(url)])),
  ]);
  return { atMs, shards, gateways: requests };
}

async function readGateway(url: string): Promise<RequestCounters> {
  const response = await fetch(`${url}/metrics`, { signal: AbortSignal.timeout(ANSWER_WITHIN_MS) });
  if (!response.ok) throw new Error(`${url}/metrics answered ${response.status}`);
  return parseRequestCounters(await response.text());
}

export function parseRequestCounters(metrics: string): RequestCounters {
  const counters = { answered: 0, answeredMs: 0, failed: 0 };
  for (const [, kind, status, value] of metrics.matchAll(REQUESTS)) {
    const hasFailed = /^(429|5)/.test(status!);
    if (kind === 'count') counters[hasFailed ? 'failed' : 'answered'] += Number(value);
    else if (!hasFailed) counters.answeredMs += Number(value) * 1000;
  }
  return counters;
}

async function collect<Counters>(
  sources: [name: string, reading: Promise<Counters>][],
): Promise<Readings<Counters>> {
  const readings: Readings<Counters> = {};
  const all = Promise.allSettled(
    sources.map(async ([name, reading]) => {
      readings[name] = { ...(await reading), atMs: performance.now() };
    }),
  );
  await Promise.race([all, sleep(ANSWER_WITHIN_MS, undefined, { ref: false })]);
  // A copy, so that a late answer is not added.
  return { ...readings };
}
