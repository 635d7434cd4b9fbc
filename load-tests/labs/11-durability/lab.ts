import { choiceSetting, numberSetting } from '@doorbuster/contracts';
import { secondsOption, type Lab } from '@doorbuster/lab-runner';
import { crashThenPowerCut, failover, type Options } from './failures.js';
import { judge, tell, type Metrics } from './verdict.js';

const LOSS = { section: 'Lost to', alarmAbove: 0 };

export default {
  summary:
    'Which acknowledged writes survive a crash, a power cut and a failover, and at what cost',
  options: {
    duration: secondsOption(3, 'Seconds that each variant writes for'),
    writers: numberSetting({ min: 1, max: 256 }, 1, 'Writes in flight at once'),
    lag: numberSetting({ min: 1, max: 10_000 }, 100, 'Writes made after the replica is cut off'),
    fsync: choiceSetting(['everysec', 'always'], 'everysec', 'appendfsync of replica and wait'),
  },
  variants: {
    noPersistence: { summary: 'One server that keeps nothing on disk' },
    everysec: { summary: 'One server with an append-only file, synced once per second' },
    always: { summary: 'One server with an append-only file, synced before each reply' },
    replica: { summary: 'A primary that answers before its replica has the write' },
    wait: { summary: 'The same, and a write counts only when WAIT has confirmed it' },
  },
  headline: ['lostToKill', 'lostToPowerCut', 'lostToFailover', 'perSecond'],
  metrics: {
    perSecond: { section: 'Writes', label: 'speed', unit: '/s', bars: 'speed' },
    acknowledged: { section: 'Writes', label: 'acknowledged' },
    refused: { section: 'Writes', label: 'not confirmed' },
    lostToKill: { ...LOSS, label: 'kill -9' },
    lostToPowerCut: { ...LOSS, label: 'power cut (model)' },
    lostToFailover: { ...LOSS, label: 'failover' },
  },
  judge,
  tell,

  prepare(context, options) {
    const { duration, writers, lag } = options;
    const scenarios: Record<string, () => Promise<Metrics>> = {
      noPersistence: () => crashThenPowerCut(context, options),
      everysec: () => crashThenPowerCut(context, options, 'everysec'),
      always: () => crashThenPowerCut(context, options, 'always'),
      replica: () => failover(context, options, false),
      wait: () => failover(context, options, true),
    };
    return {
      scene: {
        Load: `INCR for ${duration} s, ${writers} at a time, on throwaway servers`,
        'Power cut':
          "modelled: the log is cut back to its length at the policy's oldest allowed fsync",
        Failover: `real, after the replica has been cut off for ${lag} writes`,
      },
      measure: (variant) => scenarios[variant]!(),
    };
  },
} satisfies Lab<Options, Metrics>;
