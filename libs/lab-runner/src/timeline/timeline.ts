/** Turns samples of counters into figures over time. */
import type { Timeline } from '@doorbuster/contracts';
import { sumOf } from '@doorbuster/diagnosis';
import type { Readings, RequestCounters, Sample } from './sample.js';

/** Two samples make one point, and one point makes no line. */
const MIN_SAMPLES = 3;

export function timelineOf(cluster: string, samples: Sample[]): Timeline | undefined {
  if (samples.length < MIN_SAMPLES) return undefined;
  const steps = samples.slice(1).map((after, index) => ({ before: samples[index]!, after }));
  const loads = steps.map(({ before, after }) => growth(before.shards, after.shards));
  const requests = steps.map(({ before, after }) =>
    Object.values(growth(before.gateways, after.gateways)),
  );
  const total = (gateways: RequestCounters[], counter: keyof RequestCounters): number =>
    sumOf(gateways.map((each) => each[counter]));

  return {
    cluster,
    seconds: steps.map(({ after }) => rounded((after.atMs - samples[0]!.atMs) / 1000)),
    commandsPerSecond: Object.fromEntries(
      [...new Set(loads.flatMap(Object.keys))]
        .sort()
        .map((shard) => [
          shard,
          loads.map(({ [shard]: load }, index) => rateOf(load, steps[index]!)),
        ]),
    ),
    meanLatencyMs: requests.map((gateways) => {
      const answered = total(gateways, 'answered');
      return answered > 0 ? rounded(total(gateways, 'answeredMs') / answered) : null;
    }),
    failedRequests: requests.map((gateways) =>
      gateways.length > 0 ? total(gateways, 'failed') : null,
    ),
  };
}

/**
 * A paused node answers late, and then runs its backlog in the moment before its next answer. The
 * rate in such a moment would flatten every other line of the chart.
 */
function rateOf(
  load: Sample['shards'][string] | undefined,
  step: { before: Sample; after: Sample },
): number | null {
  if (!load || load.atMs < (step.after.atMs - step.before.atMs) / 2) return null;
  return rounded((load.commands / load.atMs) * 1000);
}

/** Leaves out a source that missed a reading, or whose counters fell because it restarted. */
function growth<Counters>(
  before: Readings<Counters>,
  after: Readings<Counters>,
): Readings<Counters> {
  const sources = Object.entries(after as Readings<Record<string, number>>);
  return Object.fromEntries(
    sources.flatMap(([source, now]) => {
      const earlier = before[source] as Record<string, number> | undefined;
      if (!earlier) return [];
      const grown = Object.entries(now).map(([name, n]) => [name, n - earlier[name]!] as const);
      return grown.some(([, n]) => n < 0) ? [] : [[source, Object.fromEntries(grown)] as const];
    }),
  ) as Readings<Counters>;
}

const rounded = (value: number): number => Math.round(value * 100) / 100;
