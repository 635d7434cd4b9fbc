// Each case sends real traffic to a real cluster until the sample ends.
import { ClusterAdmin, ownerOf, replicasOf } from '@doorbuster/cluster-ops';
import { CacheAside, connectCluster, keySlot } from '@doorbuster/redis-patterns';
import { startCluster, whileSending } from '@doorbuster/testing';
import { diagnose } from '../judge/diagnose.js';
import { reportOnServer } from '../report/report-on-server.js';
import { examine } from './examine.js';
import { parseRedisUrl } from './redis-url.js';

let cluster, redis, admin;
beforeAll(async () => {
  cluster = await startCluster({
    replicas: 1,
    config: { 'slowlog-log-slower-than': 0, 'cluster-node-timeout': 60_000 },
  });
  redis = connectCluster(cluster.urls, {
    redisOptions: { commandTimeout: 30_000, socketTimeout: 30_000 },
  });
  admin = new ClusterAdmin(cluster.urls, 30_000);
  await redis.ping();
});
afterAll(async () => {
  redis.disconnect();
  admin.close();
  await cluster.stop();
});

const diagnoseDuring = async (send) =>
  diagnose(await whileSending(send, () => examine(admin, { durationMs: 1000 })));

const policy = { ttlMs: 1, lockMs: 1000, jitter: 0, singleFlight: true };
const readExpiring = () =>
  new CacheAside(redis, () => policy).get('product:9', async () => ({ value: 'x', version: 1 }));

test.each([
  ['popular-entity', 'product:7', (n) => redis.get(n % 10 < 7 ? 'product:7' : `product:${n}`)],
  ['bad-partition-key', '{US}', (n) => redis.set(`cart:{${n % 10 < 6 ? 'US' : n}}:${n}`, 1)],
  ['time-based-key', '{2031-05-17}', (n) => redis.set(`cart:{2031-05-17}:${n}`, 1)],
  ['herd', 'product:9', readExpiring],
])('%s is found at %s', async (cause, subject, send) => {
  expect((await diagnoseDuring(send)).findings).toMatchObject([{ cause, subject }]);
});

test('even load has no finding', async () => {
  const { findings, keys, hitRatio } = await diagnoseDuring((n) => redis.get(`absent:${n}`));
  expect({ findings, listed: keys.length, hitRatio }).toEqual({
    findings: [],
    listed: 5,
    hitRatio: 0,
  });
});

test('a big key and a slow command are named', async () => {
  await redis.set('big', 'x'.repeat(2_000_000));
  await Promise.all(redis.nodes().map((node) => node.slowlog('RESET')));
  const { bigKeys, slowKeys } = await diagnoseDuring(() => redis.strlen('big'));
  expect(bigKeys).toMatchObject([{ key: 'big' }]);
  expect(slowKeys[0]).toMatchObject({ key: 'big', command: 'strlen' });
});

test("the server's own counts agree with ours, where it has them", async () => {
  const accepts = (...words) =>
    Promise.all(cluster.nodes.map((node) => admin.node(node).call(...words))).then(
      Boolean,
      () => false,
    );
  const hasKeys = await accepts('HOTKEYS', 'RESET');
  // Redis 8.8 takes `yes` only in its config file.
  const hasSlots =
    (await accepts('CONFIG', 'SET', 'cluster-slot-stats-enabled', 'yes')) ||
    (await accepts('CONFIG', 'SET', 'cluster-slot-stats-enabled', 'cpu net'));

  const { serverKeys, serverSlots, keys } = await diagnoseDuring(() => redis.get('counted'));
  const cost = { perSecond: keys[0].perSecond, bytes: expect.any(Number) };
  expect(serverKeys).toMatchObject(hasKeys ? [{ key: 'counted', ...cost }] : []);
  expect(serverSlots).toMatchObject(hasSlots ? [{ slot: keySlot('counted'), ...cost }] : []);
});

describe('from the address of one node', () => {
  const reportDuring = (send, node) => {
    const options = { seconds: 1, maxCommands: 100_000, timeoutMs: 30_000 };
    return whileSending(send, () => reportOnServer([parseRedisUrl(node.url)], options));
  };
  const serverOf = ({ port }) => cluster.nodes.find((node) => node.port === port);
  let owner, replica;
  beforeAll(async () => {
    const nodes = await admin.topology();
    owner = ownerOf(nodes, keySlot('hot'));
    [replica] = replicasOf(nodes, owner);
  });

  test("reads on a replica count for its shard, and its primary's writes count once", async () => {
    const reader = admin.node(replica);
    await reader.readonly();
    // Nodes are not sampled at the same moment, so the writes are compared with as many reads of
    // another key on the same primary.
    const layout = await admin.topology();
    const twin = Array.from({ length: 50 }, (_, n) => `twin:${n}`).find(
      (key) => ownerOf(layout, keySlot(key)).id === owner.id,
    );
    const send = (n) => {
      if (n % 10 < 3) return reader.get('hot');
      if (n % 10 < 4) return Promise.all([redis.incr('hot'), redis.get(twin)]);
      return redis.get(`cold:${n}`);
    };
    const { keys, alerts, nodes, gaps } = await reportDuring(send, serverOf(replica));
    expect(alerts).toMatchObject([{ cause: 'popular-entity', key: 'hot', node: owner.address }]);
    expect(keys[0]).toMatchObject({ key: 'hot', slot: keySlot('hot'), node: owner.address });
    expect(keys[0].readsPerSecond).toBeGreaterThan(0);
    const { readsPerSecond: twinReads } = keys.find(({ key }) => key === twin);
    expect(keys[0].writesPerSecond / twinReads).toBeCloseTo(1, 0);
    expect({ shards: nodes.length, gaps }).toEqual({ shards: 3, gaps: [] });
  });

  test('a node that is down makes the report incomplete, and is named', async () => {
    await serverOf(owner).kill();
    const report = await reportDuring(async () => {}, serverOf(replica));
    expect(report).toMatchObject({ verdict: 'incomplete', gaps: [{ nodes: [owner.address] }] });
    expect(report.gaps[0].message).toMatch(/^No connection to .*ECONNREFUSED/);
    expect(report.nodes).toHaveLength(2);
  });
});
