import { numberSetting } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { crowdOptions, decimalOption, Throwaway, type Lab } from '@doorbuster/lab-runner';
import {
  applyPressure,
  HOUR_MS,
  PRODUCTS,
  RECORDS,
  SESSIONS,
  type Options,
  type Setup,
} from './pressure.js';
import { judge, tell, type Metrics } from './verdict.js';

const HARM = { section: 'Beside the cache', alarmAbove: 0 };

export default {
  summary: 'On a full server, no eviction policy suits both a cache and sessions',
  options: {
    reads: numberSetting({ min: 1000, max: 500_000 }, 12_000, 'Product reads in each variant'),
    memory: numberSetting({ min: 200, max: 100_000 }, 1000, 'Kilobytes of room for the cache'),
    ttl: numberSetting({ min: 1, max: HOUR_MS }, 50, "Milliseconds of shortTtl's TTL"),
    zipf: decimalOption({ min: 0, max: 2 }, 0.9, 'Zipf exponent of the reads; 0 is even'),
    seed: crowdOptions.seed,
  },
  variants: {
    allkeysLru: { summary: 'Evict whatever was used longest ago' },
    allkeysLfu: { summary: 'Evict whatever is used least often' },
    volatileLru: { summary: 'Evict only keys that have a TTL' },
    noeviction: { summary: 'Evict nothing, and refuse writes' },
    shortTtl: { summary: 'noeviction, with cache entries that expire before memory fills' },
    twoServers: { summary: 'As in the shop: allkeys-lfu for the cache, noeviction for the rest' },
  },
  headline: ['hitRatio', 'sessionsLost', 'recordsLost', 'signInsRefused'],
  metrics: {
    hitRatio: { section: 'Cache', label: 'hit ratio', unit: '%', bars: 'hits' },
    evicted: { section: 'Cache', label: 'keys evicted' },
    sessionsLost: { ...HARM, label: 'sessions lost' },
    recordsLost: { ...HARM, label: 'records lost' },
    signInsRefused: { ...HARM, label: 'sign-ins refused' },
    servers: { section: 'Cost', label: 'servers' },
  },
  judge,
  tell,

  async prepare(context, options) {
    const cache = await Throwaway.start(context, { kind: 'cache' });
    const shared = { cache, state: cache, ttlMs: HOUR_MS };
    const setups: Record<string, () => Setup | Promise<Setup>> = {
      allkeysLru: () => ({ ...shared, policy: 'allkeys-lru' }),
      allkeysLfu: () => ({ ...shared, policy: 'allkeys-lfu' }),
      volatileLru: () => ({ ...shared, policy: 'volatile-lru' }),
      noeviction: () => ({ ...shared, policy: 'noeviction' }),
      shortTtl: () => ({ ...shared, policy: 'noeviction', ttlMs: options.ttl }),
      twoServers: async () => ({
        ...shared,
        policy: 'allkeys-lfu',
        state: await Throwaway.start(context, { kind: 'state' }),
      }),
    };
    return {
      scene: {
        Load: `${formatFigure(options.reads)} reads of ${formatFigure(PRODUCTS)} products of 1 kB, and sign-ins`,
        Redis: `throwaway, with ${SESSIONS} sessions, ${RECORDS} records that have no TTL, and ${formatFigure(options.memory * 1000, 'B')} free`,
      },
      measure: async (variant) => applyPressure(context, await setups[variant]!(), options),
    };
  },
} satisfies Lab<Options, Metrics>;
