import { fileURLToPath } from 'node:url';
import { numberSetting } from '@doorbuster/contracts';
import { inParallel, Throwaway, type Lab, type LabContext } from '@doorbuster/lab-runner';
import { execaNode } from 'execa';
import { DONE_KEY, queues } from './queues.js';
import { judge, tell, type Metrics } from './verdict.js';

type Options = { jobs: number; capacity: number };

const WORKER = fileURLToPath(new URL('crashing-worker.js', import.meta.url));
const DIE_AFTER = 100;
const WITH_A_CRASH = ['list', 'stream'];

export default {
  summary:
    'A List loses the jobs of a worker that dies, and MAXLEN drops jobs that nobody has read',
  options: {
    jobs: numberSetting({ min: 200, max: 100_000 }, 1000, 'Jobs that are offered'),
    capacity: numberSetting({ min: 1, max: 100_000 }, 400, 'Jobs that a bounded Stream holds'),
  },
  variants: {
    list: { summary: 'RPUSH and LPOP, and a worker dies' },
    stream: { summary: 'A consumer group that acknowledges last, and a worker dies' },
    maxlen: { summary: 'A Stream trimmed with MAXLEN while no worker is running' },
    refuse: { summary: 'A Stream that refuses jobs when it is full, while no worker is running' },
  },
  headline: ['lost', 'refused', 'repeated'],
  metrics: {
    accepted: { section: 'Jobs', label: 'accepted', bars: 'jobs' },
    refused: { section: 'Jobs', label: 'refused', bars: 'jobs' },
    done: { section: 'Jobs', label: 'done', bars: 'jobs' },
    lost: { section: 'Jobs', label: 'lost', bars: 'jobs', alarmAbove: 0 },
    repeated: { section: 'Cost', label: 'done twice' },
    bytesPerJob: { section: 'Cost', label: 'memory per job', unit: 'B' },
    drainMs: { section: 'Cost', label: 'time to drain', unit: 'ms' },
  },
  judge,
  tell,

  async prepare(context, options) {
    const shard = await Throwaway.start(context);
    return {
      scene: {
        Load: `${options.jobs} jobs, queued before any worker starts`,
        Faults: `list and stream: the first worker gets SIGKILL after ${DIE_AFTER} jobs. The others: room for ${options.capacity}`,
        Redis: 'a throwaway primary',
      },
      measure: (variant) => measure(context, shard, variant, options),
    };
  },
} satisfies Lab<Options, Metrics>;

async function measure(
  context: LabContext,
  shard: Throwaway,
  variant: string,
  { jobs, capacity }: Options,
): Promise<Metrics> {
  await shard.server.flushall();
  const redis = await shard.connect();
  const queue = queues[variant]!(redis, capacity);

  context.progress('queueing');
  const accepted: number[] = [];
  await inParallel(Array(jobs).keys(), async (job) => {
    context.signal.throwIfAborted();
    if (await queue.add(job)) accepted.push(job);
  });
  const bytes = await shard.server.memory('USAGE', queue.key, 'SAMPLES', 0);
  const bytesPerJob = Number(bytes) / (await queue.depth());

  if (WITH_A_CRASH.includes(variant)) await runCrashingWorker(context, shard, variant);

  context.progress('a healthy worker drains the queue');
  const startedAt = performance.now();
  await context.scope(async () => {
    const worker = queue.work(async (batch) => {
      await Promise.all(batch.map((job) => redis.hincrby(DONE_KEY, String(job), 1)));
    });
    context.defer(() => worker.stop());
    await context.until('the queue to drain', async () => (await queue.depth()) === 0);
  });
  const drainMs = performance.now() - startedAt;

  const timesDone = await redis.hgetall(DONE_KEY);
  return {
    accepted: accepted.length,
    refused: jobs - accepted.length,
    done: Object.keys(timesDone).length,
    lost: accepted.filter((job) => !(job in timesDone)).length,
    repeated: Object.values(timesDone).filter((times) => Number(times) > 1).length,
    bytesPerJob,
    drainMs,
  };
}

async function runCrashingWorker(
  context: LabContext,
  shard: Throwaway,
  queue: string,
): Promise<void> {
  context.progress('a worker takes jobs, and dies');
  const { signal, message } = await execaNode(WORKER, {
    env: { REDIS_URL: shard.primary.url, QUEUE: queue, DIE_AFTER: String(DIE_AFTER) },
    nodeOptions: [],
    cancelSignal: context.signal,
    timeout: 30_000,
    reject: false,
  });
  if (signal !== 'SIGKILL') throw new Error(`The worker did not die as planned: ${message}`);
}
