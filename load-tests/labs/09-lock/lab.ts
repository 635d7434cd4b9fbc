import { numberSetting } from '@doorbuster/contracts';
import { Throwaway, type Lab } from '@doorbuster/lab-runner';
import { acquireWithoutExpiry, acquireWithPlainDel } from './naive-locks.js';
import { acquireLock, Timeline } from './timelines.js';
import { twoCheckouts } from './two-checkouts.js';
import { judge, tell, type Metrics } from './verdict.js';

const UNMEASURED: Metrics = {
  shutOut: null,
  waitedMs: null,
  holders: null,
  freedAnothers: null,
  orders: null,
  refusedAsBought: null,
  unanswered: null,
};

export default {
  summary: 'A Redis lock can be stuck, stolen or held twice, and Postgres still takes one order',
  options: {
    lease: numberSetting({ min: 50, max: 10_000 }, 1000, 'Milliseconds that a lock lasts'),
  },
  variants: {
    noExpiry: { summary: 'SET NX, and the holder dies' },
    lease: { summary: 'SET NX PX, and the holder dies' },
    plainDel: { summary: 'A holder that outlived its lease releases with DEL' },
    tokenCheck: { summary: 'The same holder releases only if the token is still its own' },
    pause: { summary: "The shop's lock, and its holder stalls past the lease" },
    failover: { summary: "The shop's lock, and its primary dies before the replica has it" },
    fenced: { summary: 'Two holders order one cart in the real shop' },
  },
  headline: ['shutOut', 'freedAnothers', 'holders', 'orders'],
  metrics: {
    shutOut: { section: 'The next client', label: 'gave up', alarmAbove: 0 },
    waitedMs: { section: 'The next client', label: 'waited', unit: 'ms' },
    holders: { section: 'The lock', label: 'holders at once', alarmAbove: 1 },
    freedAnothers: { section: 'The lock', label: 'freed by another', alarmAbove: 0 },
    orders: { section: 'The shop', label: 'orders', alarmAbove: 1 },
    refusedAsBought: { section: 'The shop', label: 'refused' },
    unanswered: { section: 'The shop', label: 'failed', alarmAbove: 0, onlyIfAlarming: true },
  },
  judge,
  tell,

  async prepare(context, { lease }) {
    const shard = await Throwaway.start(context, { replicas: 1 });
    const timeline = async (): Promise<Timeline> =>
      new Timeline(context, await shard.connect(), lease);
    const scenarios: Record<string, () => Promise<Partial<Metrics>>> = {
      noExpiry: async () => (await timeline()).deadHolder(acquireWithoutExpiry),
      lease: async () => (await timeline()).deadHolder(acquireLock),
      plainDel: async () => (await timeline()).lateRelease(acquireWithPlainDel),
      tokenCheck: async () => (await timeline()).lateRelease(acquireLock),
      pause: async () => (await timeline()).pause(),
      failover: async () => (await timeline()).failover(shard),
      fenced: () => twoCheckouts(context),
    };
    return {
      scene: {
        Lock: `one key, with a lease of ${lease} ms`,
        Redis: 'a throwaway primary and its replica; for fenced, the shop itself',
      },
      measure: async (variant) => ({ ...UNMEASURED, ...(await scenarios[variant]!()) }),
    };
  },
} satisfies Lab<{ lease: number }, Metrics>;
