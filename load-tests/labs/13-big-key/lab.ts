import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { numberSetting } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { Throwaway, type Lab, type LabContext } from '@doorbuster/lab-runner';
import { readers } from './readers.js';
import { judge, tell, type Metrics, type Options } from './verdict.js';

const KEY = 'leaderboard';
const MEMBERS_PER_ZADD = 5000;

export default {
  summary: 'One command on a huge key stalls every other key on its shard',
  options: {
    members: numberSetting({ min: 1000, max: 2_000_000 }, 1_000_000, 'Members of the sorted set'),
    page: numberSetting({ min: 100, max: 1_000_000 }, 1000, 'Members asked for at a time'),
  },
  variants: {
    whole: { summary: 'ZRANGE 0 -1' },
    ranges: { summary: 'ZRANGE, a page of ranks at a time' },
    scan: { summary: 'ZSCAN, about a page at a time' },
  },
  headline: ['longestWaitMs', 'commandMs', 'readMs'],
  metrics: {
    p99Ms: { section: 'Neighbour', label: 'p99', unit: 'ms', bars: 'wait' },
    longestWaitMs: { section: 'Neighbour', label: 'longest wait', unit: 'ms', bars: 'wait' },
    commandMs: { section: 'Redis', label: 'time per command', unit: 'ms' },
    largestReply: { section: 'Redis', label: 'largest reply' },
    membersRead: { section: 'Reader', label: 'members read' },
    commands: { section: 'Reader', label: 'round trips' },
    readMs: { section: 'Reader', label: 'time', unit: 'ms' },
    bytes: { section: 'Reader', label: 'received', unit: 'B' },
  },
  judge,
  tell,

  async prepare(context, { members, page }) {
    const shard = await Throwaway.start(context, { kind: 'cache', config: { maxmemory: 0 } });
    context.progress('filling the sorted set');
    for (let first = 0; first < members; first += MEMBERS_PER_ZADD) {
      context.signal.throwIfAborted();
      const length = Math.min(MEMBERS_PER_ZADD, members - first);
      const ids = Array.from({ length }, (_, index) => first + index);
      await shard.server.zadd(KEY, ...ids.flatMap((id) => [id, id]));
    }
    const size = formatFigure(await shard.server.memory('USAGE', KEY), 'B');
    return {
      scene: {
        Key: `a sorted set of ${formatFigure(members)} members, about ${size}, on a throwaway Redis`,
        Neighbour: 'a GET of another key on that server, every 2 ms',
      },
      measure: (variant) => measure(context, shard, variant, { members, page }),
    };
  },
} satisfies Lab<Options, Metrics>;

async function measure(
  context: LabContext,
  { server, primary }: Throwaway,
  variant: string,
  { members, page }: Options,
): Promise<Metrics> {
  const { signal } = context;
  const neighbour = new Worker(new URL('neighbour.js', import.meta.url), {
    workerData: primary.url,
  });
  context.defer(() => neighbour.terminate());
  // An error while nobody listens would end this whole process.
  const failed = new Promise<never>((_, reject) => neighbour.once('error', reject));
  const nextMessage = (): Promise<unknown[]> =>
    Promise.race([once(neighbour, 'message', { signal }), failed]);
  await nextMessage();

  context.progress('reading every member');
  await server.config('RESETSTAT');
  const [startedAt, bytesBefore] = [performance.now(), server.stream.bytesRead];
  const seen = new Uint8Array(members);
  let [commands, largestReply] = [0, 0];
  for await (const reply of readers[variant]!(server, KEY, page)) {
    signal.throwIfAborted();
    for (const member of reply) seen[Number(member)] = 1;
    largestReply = Math.max(largestReply, reply.length);
    commands += 1;
  }
  const [readMs, bytes] = [performance.now() - startedAt, server.stream.bytesRead - bytesBefore];

  neighbour.postMessage('stop');
  const waits = ((await nextMessage())[0] as number[]).sort((a, b) => a - b);
  const stats = await server.info('commandstats');
  return {
    p99Ms: waits[Math.ceil(waits.length * 0.99) - 1] ?? null,
    longestWaitMs: waits.at(-1) ?? null,
    commandMs: Number(/^cmdstat_z(?:range|scan):.*usec_per_call=([\d.]+)/m.exec(stats)?.[1]) / 1000,
    largestReply,
    membersRead: seen.reduce((sum, one) => sum + one, 0),
    commands,
    readMs,
    bytes,
  };
}
