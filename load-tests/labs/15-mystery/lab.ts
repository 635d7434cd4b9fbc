import { randomInt } from 'node:crypto';
import { choiceSetting, type HotCause } from '@doorbuster/contracts';
import { diagnose, examine, hottestOverMedian } from '@doorbuster/diagnosis';
import { crowdOptions, sendSteadily, type Lab, type ValuesOf } from '@doorbuster/lab-runner';
import { readRemedies } from '@doorbuster/redis-patterns';
import { startAfresh } from '../../lib/start-afresh.js';
import { hiddenCauses } from './causes.js';
import { judge, type Metrics } from './verdict.js';

/** Requests per second: those that cause the hot shard, and the ordinary reads. */
const RATE = { hot: 160, others: 50 };
const PRODUCTS = 100;

const causes = Object.keys(hiddenCauses) as HotCause[];
const cause = choiceSetting(['random', ...causes], 'random', `Which to hide: ${causes.join(', ')}`);

const options = {
  cause: {
    ...cause,
    schema: cause.schema.transform((typed) =>
      typed === 'random' ? causes[randomInt(causes.length)]! : typed,
    ),
  },
  duration: { ...crowdOptions.duration, defaultText: '4' },
};

const load = { section: 'Commands on each cache shard' };

export default {
  summary: 'A shard is hot, and you are not told why',
  options,
  variants: { mystery: { summary: 'One of the four causes of a hot shard' } },
  headline: ['commandsPerSecond', 'hottestOverMedian'],
  metrics: {
    commandsPerSecond: { ...load, label: 'commands', unit: '/s', bars: 'commands' },
    hottestOverMedian: { ...load, label: 'hottest ÷ median', unit: 'x', alarmAbove: 2 },
    diagnosed: { section: 'Outcome', label: 'found by hotkeys' },
    p99Ms: { section: 'Outcome', label: 'p99', unit: 'ms' },
    failedRequests: { section: 'Outcome', label: 'failed', alarmAbove: 0 },
  },
  judge,
  tell: (_runs, { cause }) => hiddenCauses[cause].solution,

  async prepare(context, { cause, duration }) {
    const products = Math.min(PRODUCTS, await context.shop.countProducts());
    const celebrity = randomInt(products) + 1;
    // A remedy would solve one of the four before anyone had looked.
    const remedies = Object.keys(readRemedies).map((name) => [name, 'off'] as const);
    await context.override({ ...Object.fromEntries(remedies), productCache: 'on' });
    await startAfresh(context, new Set(Array.from({ length: products }, (_, n) => n + 1)), []);

    return {
      async measure() {
        context.progress('something is loading one shard');
        const span = await context.measure('cache');
        const [hot, others, measurements] = await Promise.all([
          sendSteadily(context, RATE.hot, duration, (index) =>
            hiddenCauses[cause].send(context, index, celebrity),
          ),
          sendSteadily(context, RATE.others, duration, (index) =>
            context.shop.hasProduct((index % products) + 1),
          ),
          examine(context.rig.admins.cache, {
            durationMs: duration * 1000,
            signal: context.signal,
          }),
        ]);
        const commandsPerSecond = (await span.end()).perShard(
          ({ commands }) => commands / duration,
        );
        return {
          commandsPerSecond,
          hottestOverMedian: hottestOverMedian(commandsPerSecond),
          diagnosed: Number(diagnose(measurements).findings[0]?.cause === cause),
          p99Ms: hot.p99Ms,
          failedRequests: hot.failed + others.failed,
        };
      },
    };
  },
} satisfies Lab<ValuesOf<typeof options>, Metrics>;
