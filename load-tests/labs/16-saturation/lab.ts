import { numberSetting, sameWord, typedNumber, type Series } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { secondsOption, type Lab, type LabContext } from '@doorbuster/lab-runner';
import { z } from 'zod';
import { sendCrowd } from './crowd.js';
import { startMeter } from './meter.js';
import { metrics, type Metrics } from './metrics.js';
import { PROBES_PER_SECOND } from './probes.js';
import { BROKEN_MEDIAN_MS, findBreakingRate, MAX_RATE } from './ramp.js';
import { GATEWAYS, setUpShards, SHARDS, type Shards } from './shards.js';
import { judge, tell } from './verdict.js';

type Options = { days: number; bytes: number; rate: number | null; duration: number };
/** Whether this machine kept up with a load. */
type Machine = { coreShare: number; senderBusy: number };

/** At the breaking rate itself, the queue grows too slowly to show in a few seconds. */
const OVERLOAD = 1.1;
const NO_RAMP = {
  costUs: null,
  predictedRate: null,
  breakingRate: null,
  ramp: null,
  coreShare: null,
};

export default {
  summary: "One expensive key fills its shard's own CPU, with no cap",
  options: {
    days: numberSetting({ min: 1, max: 365 }, 30, "The command's cost: days that PFCOUNT merges"),
    bytes: numberSetting({ min: 1, max: 100_000 }, 600, "The value's size: bytes of the product"),
    rate: {
      summary: 'Reads per second after the ramp; auto is 10% above the breaking rate',
      defaultText: 'auto',
      schema: z.preprocess(
        (typed) => (sameWord(String(typed), 'auto') ? null : typed),
        typedNumber(1, MAX_RATE).nullable(),
      ),
    },
    duration: secondsOption(7, 'Seconds for each variant; a step of the ramp takes a quarter', 20),
  },
  variants: {
    noRemedy: { summary: 'Every read goes to Redis' },
    nearCache: { summary: 'Each gateway detects the hot key, and keeps the answer in memory' },
  },
  headline: ['hotCpu', 'neighboursP99Ms', 'othersP99Ms'],
  metrics,
  judge,
  tell,

  async prepare(context, options) {
    const { days, bytes, duration } = options;
    const shards = await setUpShards(context, options);
    const { costUs, getCostUs, predictedRate } = shards;

    context.progress(`predicting a limit of ${formatFigure(predictedRate, '/s')}`);
    const { breakingRate, ramp, atBreak } = await rampUp(context, shards, duration / 4);
    const rate = options.rate ?? Math.round((breakingRate ?? MAX_RATE) * OVERLOAD);

    return {
      scene: {
        Read: `PFCOUNT of ${days} daily HyperLogLogs and GET of ${formatFigure(bytes, 'B')}, from ${GATEWAYS} connections, on ${SHARDS} throwaway shards`,
        Ramp: `a rate breaks the shard if the median read takes over ${BROKEN_MEDIAN_MS} ms`,
        Probes: `${PROBES_PER_SECOND} GETs per second on the hot shard, and as many on the others`,
        'Plain GET': `${formatFigure(getCostUs)} µs of CPU, so ${formatFigure(1e6 / getCostUs, '/s')} would fill a shard without pipelining`,
      },
      async measure(remedy) {
        const run = await measure(context, shards, { rate, seconds: duration, remedy });
        if (remedy !== 'noRemedy') return { ...run, ...NO_RAMP };
        // A machine that fell behind during the ramp gave a false breaking rate.
        const coreShare = Math.min(atBreak.coreShare, run.coreShare);
        const senderBusy = Math.max(atBreak.senderBusy, run.senderBusy);
        return { ...run, costUs, predictedRate, breakingRate, ramp, coreShare, senderBusy };
      },
    };
  },
} satisfies Lab<Options, Metrics>;

async function rampUp(
  context: LabContext,
  { admin, hotNode, crowd }: Shards,
  seconds: number,
): Promise<{ breakingRate: number | null; ramp: Series; atBreak: Machine }> {
  const machineAt = new Map<number, Machine>();
  const { breakingRate, steps } = await findBreakingRate(async (rate) => {
    context.progress(`trying ${formatFigure(rate, '/s')}`);
    const stop = await startMeter(admin, hotNode);
    const sent = await sendCrowd(context, crowd, { rate, seconds });
    machineAt.set(rate, { coreShare: (await stop()).coreShare, senderBusy: sent.senderBusy });
    return sent;
  });
  const ramp = Object.fromEntries(
    steps.flatMap(({ rate, p50Ms }) => (p50Ms === null ? [] : [[formatFigure(rate, '/s'), p50Ms]])),
  );
  return { breakingRate, ramp, atBreak: machineAt.get(breakingRate ?? MAX_RATE)! };
}

async function measure(
  context: LabContext,
  shards: Shards,
  load: { rate: number; seconds: number; remedy: string },
): Promise<Omit<Metrics, keyof typeof NO_RAMP> & Machine> {
  context.progress(`sending ${formatFigure(load.rate, '/s')}`);
  const nodes = [shards.hotNode, ...shards.otherNodes];
  const meters = await Promise.all(nodes.map((node) => startMeter(shards.admin, node)));
  const [crowd, neighbours, others] = await Promise.all([
    sendCrowd(context, shards.crowd, load),
    shards.neighbours.send(load.seconds),
    shards.others.send(load.seconds),
  ]);
  const [hot, ...rest] = await Promise.all(meters.map((stop) => stop()));
  const { cpuShare, pfcounts, coreShare } = hot!;

  return {
    hotCpu: cpuShare,
    othersCpu: Math.max(...rest.map((work) => work.cpuShare)),
    p99Ms: crowd.p99Ms,
    neighboursP99Ms: neighbours.p99Ms,
    othersP99Ms: others.p99Ms,
    rate: load.rate,
    reads: crowd.sent,
    readsInRedis: pfcounts,
    failedReads: crowd.failed - crowd.dropped + neighbours.failed + others.failed,
    droppedReads: crowd.dropped,
    oldestAnswerMs: crowd.oldestAnswerMs,
    senderBusy: crowd.senderBusy,
    coreShare,
  };
}
