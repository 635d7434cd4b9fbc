import { numberSetting } from '@doorbuster/contracts';
import { sendSteadily, type Lab, type Overrides } from '@doorbuster/lab-runner';
import { judge, tell, type Metrics } from './verdict.js';

const SECONDS = 2;

const settingsOf = (variant: string): Overrides => ({
  productCache: variant === 'cache' ? 'on' : 'off',
  nearCache: 'off',
});

export default {
  summary: 'What the product cache saves Postgres',
  options: { rate: numberSetting({ min: 10, max: 1000 }, 50, 'Reads per second') },
  variants: {
    noCache: { summary: 'Every read goes to Postgres' },
    cache: { summary: 'Cache-aside' },
  },
  // With this, the lab takes --traffic.
  traffic: { cluster: 'cache', settingsOf },
  // The table is drawn from these.
  headline: ['queries', 'p99Ms'],
  metrics: {
    queries: { section: 'Postgres', label: 'queries', bars: 'queries' },
    p99Ms: { section: 'Reads', label: 'p99', unit: 'ms' },
    failedRequests: { section: 'Reads', label: 'failed', alarmAbove: 0 },
  },
  judge,
  tell,

  prepare: (context, { rate }) => ({
    scene: { Load: `${rate} reads/s of one product, for ${SECONDS} s` },

    // Whatever this does through the context is undone before the next variant.
    async measure(variant) {
      await context.override(settingsOf(variant));
      const read = (): Promise<boolean> => context.shop.hasProduct(1);
      await read();
      context.progress('reading');
      const span = await context.measure('cache');
      const { p99Ms, failed } = await sendSteadily(context, rate, SECONDS, read);
      const usage = await span.end();
      return { queries: usage.queries(/FROM products/), p99Ms, failedRequests: failed };
    },
  }),
} satisfies Lab<{ rate: number }, Metrics>;
