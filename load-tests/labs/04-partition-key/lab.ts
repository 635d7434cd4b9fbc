import { diagnose, examine, hottestOverMedian, ratio, sumOf } from '@doorbuster/diagnosis';
import { formatFigure } from '@doorbuster/formatting';
import { crowdOptions, sendSteadily, type Lab, type ValuesOf } from '@doorbuster/lab-runner';
import { keySlot } from '@doorbuster/redis-patterns';
import { keyOf, visitAt } from './keys.js';
import { metrics, type Metrics } from './metrics.js';
import { judge, tell } from './verdict.js';

/** The keys expire, so they need no clean-up. */
const TTL_MS = 5000;
/** Under the `auto` cap, the final wait on a shard that gets every write. */
const LONGEST_WAIT_SECONDS = 0.4;

const options = {
  rate: { ...crowdOptions.rate, defaultText: '600', summary: 'Writes per second' },
  duration: { ...crowdOptions.duration, defaultText: '6' },
  share: { ...crowdOptions.share, defaultText: '0.6', summary: "The largest country's share" },
  seed: crowdOptions.seed,
  cap: crowdOptions.cap,
};

export default {
  summary: 'A hash tag with few values puts many keys on one shard',
  options,
  variants: {
    byCountry: { summary: "Keys are tagged with the user's country" },
    byDate: { summary: "Keys are tagged with today's date" },
    byUser: { summary: 'Keys are tagged with the user' },
  },
  headline: ['hottestShare', 'p99Ms', 'slots'],
  metrics,
  judge,
  tell,

  prepare(context, options) {
    const { rate, duration, share } = options;
    const { cache, admins } = context.rig;
    const day = new Date().toISOString().slice(0, 10);
    const fittingCap = Math.ceil((rate * duration) / (duration + LONGEST_WAIT_SECONDS));
    const cap = options.cap === 'auto' ? fittingCap : options.cap;

    return {
      scene: {
        Load: `${rate} writes/s for ${duration} s, straight to Redis; ${formatFigure(share, '%')} of users in one country`,
      },

      async measure(variant) {
        if (cap !== 'none') await context.cap('cache', cap);
        const slots = new Map<number, number>();
        const write = (index: number): Promise<unknown> => {
          const key = keyOf[variant]!(visitAt(index, day, options));
          slots.set(keySlot(key), (slots.get(keySlot(key)) ?? 0) + 1);
          return cache.set(key, index, 'PX', TTL_MS);
        };
        context.progress(`writing for ${duration} s`);
        const span = await context.measure('cache');
        const [{ sent, failed, p99Ms }, measurements] = await Promise.all([
          sendSteadily(context, rate, duration, write),
          examine(admins.cache, { durationMs: duration * 1000, signal: context.signal }),
        ]);
        const usage = await span.end();

        const writesPerSecond = usage.perShard(({ commands }) => commands / duration);
        const loads = Object.values(writesPerSecond);
        const causes = diagnose(measurements).findings.map(({ cause }) => cause);
        return {
          writesPerSecond,
          hottestShare: ratio(Math.max(...loads), sumOf(loads)),
          hottestOverMedian: hottestOverMedian(writesPerSecond),
          busy: cap === 'none' ? null : usage.perShard(({ commands }) => commands / duration / cap),
          p99Ms,
          slots: slots.size,
          largestSlotShare: ratio(Math.max(...slots.values()), sent),
          bytesPerSecond: usage.perShard(({ bytesIn }) => bytesIn / duration),
          cpu: usage.perShard(({ cpuMs, timeMs }) => cpuMs / timeMs),
          alerts: causes.length,
          tagAlerts: causes.filter((cause) => cause === 'bad-partition-key').length,
          dateAlerts: causes.filter((cause) => cause === 'time-based-key').length,
          failedWrites: failed,
        };
      },
    };
  },
} satisfies Lab<ValuesOf<typeof options>, Metrics>;
