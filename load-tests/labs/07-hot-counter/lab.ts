import type { ProductFigures } from '@doorbuster/contracts';
import { hottestOverMedian, ratio, total } from '@doorbuster/diagnosis';
import {
  crowdOptions,
  type CrowdOptions,
  type Lab,
  type LabContext,
  type Overrides,
} from '@doorbuster/lab-runner';
import { productCounter } from '@doorbuster/platform/keys';
import {
  allKeysOfCounter,
  counterKeys,
  VisitCounters,
  writeRemedies,
} from '@doorbuster/redis-patterns';
import { findTicket } from '../../lib/sale/ticket.js';
import { watchCommands } from './key-watch.js';
import { hottest, metrics, type Metrics } from './metrics.js';
import { judge, tell } from './verdict.js';

const TIMED_READS = 51;

type Options = Pick<CrowdOptions, 'rate' | 'duration'>;

export default {
  summary: 'Counting the views of one product loads one shard',
  options: { rate: crowdOptions.rate, duration: crowdOptions.duration },
  variants: { noRemedy: { summary: 'Every view is one INCRBY of one key' }, ...writeRemedies },
  traffic: { cluster: 'state', settingsOf },
  headline: ['writesPerSecond', 'commandsPerRead'],
  metrics,
  judge,
  tell,

  prepare: (context, options) => ({
    scene: { Load: `${options.rate} views per second of one product, for ${options.duration} s` },

    async measure(variant) {
      await context.override(settingsOf(variant));
      const id = await unseenProduct(context);
      const writes = await context.scope(() => measureWrites(context, id, options));
      return { ...writes, ...(await measureRead(context, id)) };
    },
  }),
} satisfies Lab<Options, Metrics>;

function settingsOf(variant: string): Overrides {
  return Object.fromEntries(
    Object.keys(writeRemedies).map((remedy) => [remedy, remedy === variant ? 'on' : 'off']),
  );
}

/** Returns the labs' product, with a count that starts at zero and has never been salted. */
async function unseenProduct(context: LabContext): Promise<number> {
  const id = await findTicket(context);
  await Promise.all(
    allKeysOfCounter(productCounter(id)).map((key) => context.rig.state.unlink(key)),
  );
  return id;
}

type ReadMetrics = Pick<Metrics, 'commandsPerRead' | 'readMs'>;

async function measureWrites(
  context: LabContext,
  id: number,
  { rate, duration }: Options,
): Promise<Omit<Metrics, keyof ReadMetrics>> {
  const keys = new Set(counterKeys(productCounter(id)));
  const takeWrites = await watchCommands(
    context,
    (name, key) => name === 'INCRBY' && keys.has(key),
  );

  context.progress('starting k6');
  const k6 = context.k6('workload.k6.ts', { RATE: rate, DURATION: duration, CELEBRITY: id });
  await k6.reached('measuring');
  context.progress(`the crowd is here, for ${duration} s`);
  const [span] = await Promise.all([context.measure('state'), takeWrites()]);
  const summary = await k6.finished;
  const usage = await span.end();

  const views = summary.count('views');
  const countedViews = await settledViews(context, id, views);
  const writes = Object.entries(await takeWrites());
  const writesPerSecond = Object.fromEntries(writes.map(([at, count]) => [at, count / duration]));
  return {
    writesPerSecond,
    hottestShare: ratio(hottest(writesPerSecond), total(writesPerSecond)),
    hottestOverMedian: hottestOverMedian(writesPerSecond),
    bytesPerSecond: usage.perShard(({ bytesIn }) => bytesIn / duration),
    cpu: usage.perShard(({ cpuMs, timeMs }) => cpuMs / timeMs),
    sentRequests: summary.count('sent_requests'),
    views,
    countedViews,
    failedRequests: summary.count('failed_requests'),
    droppedRequests: summary.count('dropped_iterations'),
  };
}

/** Returns the shop's view count when it has caught up, or after half a minute. */
async function settledViews(context: LabContext, id: number, expected: number): Promise<number> {
  const shown = async (): Promise<number> =>
    (await context.shop.request<ProductFigures>(`/api/rankings/products/${id}`)).body.views ?? 0;
  context.progress('waiting for the last views');
  // A shortfall is for the verdict to report.
  await context.until('the views', async () => (await shown()) >= expected).catch(() => undefined);
  // One more flush, in which a view that was counted twice would show.
  await context.sleep(1200);
  return shown();
}

async function measureRead(context: LabContext, id: number): Promise<ReadMetrics> {
  const name = productCounter(id);
  const counters = new VisitCounters(context.rig.state);
  const times: number[] = [];
  while (times.length < TIMED_READS) {
    const startedAt = performance.now();
    await counters.read(name);
    times.push(performance.now() - startedAt);
  }
  const takeReads = await watchCommands(context, (_command, key) => key.endsWith(`:${name}`));
  await counters.read(name);
  return {
    commandsPerRead: total(await takeReads()),
    readMs: times.sort((a, b) => a - b)[TIMED_READS >> 1]!,
  };
}
