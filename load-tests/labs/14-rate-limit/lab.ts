import { numberSetting } from '@doorbuster/contracts';
import { Throwaway, type Lab } from '@doorbuster/lab-runner';
import { FixedWindowLimiter } from '@doorbuster/redis-patterns';
import { crashAfterFirstCommand, IncrThenExpire } from './crash.js';
import { judge, tell, type Metrics, type Options } from './verdict.js';
import { burstAtTheEdge } from './window-edge.js';

const UNMEASURED: Metrics = {
  before: null,
  after: null,
  overLimit: null,
  spanMs: null,
  bytes: null,
  admittedLater: null,
  immortalKeys: null,
};

export default {
  summary: 'A fixed window lets twice its limit through, and a counter can outlive its window',
  options: {
    limit: numberSetting({ min: 10, max: 1000 }, 50, 'Requests that a window admits'),
  },
  variants: {
    fixed: {
      summary: "The shop with a fixed window, and a burst on each side of the window's edge",
    },
    sliding: { summary: 'The shop with a sliding window, and the same bursts' },
    twoCommands: { summary: 'INCR and then PEXPIRE, and the gateway dies between them' },
    oneScript: { summary: 'Both in one script, and the gateway dies at the same moment' },
  },
  headline: ['overLimit', 'immortalKeys', 'admittedLater'],
  metrics: {
    before: { section: 'Admitted', label: 'before the edge', bars: 'requests' },
    after: { section: 'Admitted', label: 'after the edge', bars: 'requests' },
    overLimit: { section: 'Admitted', label: '÷ limit', unit: 'x', alarmAbove: 1 },
    spanMs: { section: 'Admitted', label: 'within', unit: 'ms' },
    bytes: { section: 'Cost', label: 'memory per client', unit: 'B' },
    immortalKeys: { section: 'After a crash', label: 'keys with no TTL', alarmAbove: 0 },
    admittedLater: { section: 'After a crash', label: 'admitted later', bars: 'requests' },
  },
  judge,
  tell,

  async prepare(context, { limit }) {
    const shard = await Throwaway.start(context);
    const scenarios: Record<string, () => Promise<Partial<Metrics>>> = {
      fixed: () => burstAtTheEdge(context, 'fixed', limit),
      sliding: () => burstAtTheEdge(context, 'sliding', limit),
      twoCommands: () => crashAfterFirstCommand(context, shard, IncrThenExpire, limit),
      oneScript: () => crashAfterFirstCommand(context, shard, FixedWindowLimiter, limit),
    };
    return {
      scene: {
        Load: `one client with a limit of ${limit}, in bursts of ${limit}`,
        Edge: 'in the real shop; the request that opens the minute is aged, to save the wait',
        Crash: 'on a throwaway Redis; the caller is stopped after its first command',
      },
      measure: async (variant) => ({ ...UNMEASURED, ...(await scenarios[variant]!()) }),
    };
  },
} satisfies Lab<Options, Metrics>;
