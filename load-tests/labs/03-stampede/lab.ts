import { numberSetting, settings } from '@doorbuster/contracts';
import type { Lab, Overrides } from '@doorbuster/lab-runner';
import { metrics, type Metrics } from './metrics.js';
import { manyKeysExpire, oneKeyExpires, unknownIds } from './situations.js';
import { judge, tell } from './verdict.js';

const MAX_KEYS = 300;

/** Each variant adds a guard to those of the one before. */
const variants = {
  noGuard: { summary: 'Plain cache-aside' },
  jitter: { summary: 'Each TTL is shortened by a random share' },
  singleFlight: { summary: 'Also, readers in one process share a load' },
  refillLock: { summary: 'Also, other processes wait for that load' },
  earlyRefresh: { summary: 'Also, a busy key is reloaded before it expires' },
};
/** The setting that each variant after the first switches on. */
const guards = ['ttlJitter', 'singleFlight', 'refillLock', 'earlyRefresh'];

function settingsOf(variant: string): Overrides {
  const switches = guards.map(
    (guard, index) =>
      [guard, index < Object.keys(variants).indexOf(variant) ? 'on' : 'off'] as const,
  );
  return {
    ...Object.fromEntries(switches),
    productCache: 'on',
    // So that each load is a query, and can be counted.
    batchLoads: 'off',
    cacheTtlSeconds: settings.cacheTtlSeconds.defaultText,
  };
}

export default {
  summary: 'A key expires, and all its readers go to Postgres',
  options: { readers: numberSetting({ min: 100, max: 2000 }, 500, 'Readers in a herd') },
  variants,
  traffic: { cluster: 'cache', settingsOf },
  headline: ['herdQueries', 'expiringTogether', 'unknownQueries'],
  metrics,
  judge,
  tell,

  async prepare(context, { readers }) {
    const keys = Math.min(MAX_KEYS, await context.shop.countProducts());
    if (keys < 100) throw new Error(`This lab needs 100 products, and the shop has ${keys}`);
    const replicas = (await context.rig.platform.replicas('catalog')).length;
    return {
      scene: {
        Load: `herds of ${readers} readers, straight to catalog; ${keys} keys filled together`,
        ...(replicas === 1 && {
          Hint: 'the refill lock shows after ./doorbuster up --scale catalog=2',
        }),
      },

      async measure(variant) {
        await context.override(settingsOf(variant));
        context.progress('many keys, and unknown ids');
        const many = await manyKeysExpire(context, keys);
        const unknown = await unknownIds(context, readers);
        context.progress('waiting for one key to expire');
        const one = await oneKeyExpires(context, readers);
        const failedReads = many.failedReads + unknown.failedReads + one.failedReads;
        return { ...one, ...many, ...unknown, replicas, failedReads };
      },
    };
  },
} satisfies Lab<{ readers: number }, Metrics>;
