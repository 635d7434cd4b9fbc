import { addressOf, withCluster } from '@doorbuster/cluster-ops';
import { startCluster } from '@doorbuster/testing';
import { connectCluster } from '../../cluster/connect-cluster.js';
import { ReadCopies } from './read-copies.js';

let cluster, redis;
beforeAll(async () => {
  cluster = await startCluster();
  redis = connectCluster(cluster.urls);
  await redis.ping();
});
afterAll(async () => {
  redis.disconnect();
  await cluster.stop();
});

const source = (version) =>
  jest.fn(async () => ({ value: `v${version}`, version, from: 'source' }));
async function readInTurn(copies, keys, times, next) {
  const reads = [];
  while (times-- > 0) for (const key of keys) reads.push(await copies.read(key, next));
  return reads;
}

test('each key has as many copies on one shard as on another', async () => {
  await readInTurn(new ReadCopies(redis, 60_000), ['a', 'b', '{tagged}c'], 12, source(1));
  await withCluster(cluster.urls, async (admin) => {
    for (const url of cluster.urls) {
      const keys = await admin.node(addressOf(url)).keys('copy:*');
      expect(
        keys
          .map((key) => key.at(-1))
          .sort()
          .join(''),
      ).toBe('aaaabbbbcccc');
    }
  });
});

test('copies that are filled together expire one after another', async () => {
  const stepMs = 3_600_000 / 12;
  await readInTurn(new ReadCopies(redis, 12 * stepMs), ['apart'], 12, source(1));
  const keys = await Promise.all(redis.nodes('master').map((node) => node.keys('copy:*:apart')));
  const lives = await Promise.all(keys.flat().map((key) => redis.pttl(key)));
  expect(new Set(lives.map((ms) => Math.ceil(ms / stepMs))).size).toBeGreaterThanOrEqual(10);
  await Promise.all(keys.flat().map((key) => redis.del(key)));
});

test('a process refuses the old copies that another has made', async () => {
  const [maker, other] = [new ReadCopies(redis, 60_000), new ReadCopies(redis, 60_000)];
  await readInTurn(maker, ['shared'], 12, source(1));
  other.invalidate('shared', 3);
  other.invalidate('shared', 1);
  for (const copies of [other, maker]) {
    const reads = await readInTurn(copies, ['shared'], 12, source(3));
    expect(reads.map(({ value }) => value)).toEqual(Array(12).fill('v3'));
  }
});

test('with a node gone, its share of the reads goes to the source', async () => {
  const copies = new ReadCopies(redis, 60_000);
  await readInTurn(copies, ['d'], 12, source(1));
  await cluster.nodes[0].kill();
  const reads = await readInTurn(copies, ['d'], 12, source(1));
  expect(reads.map(({ value }) => value)).toEqual(Array(12).fill('v1'));
  const tiers = new Set(reads.map(({ from }) => from));
  expect(tiers).toEqual(new Set(['source', 'readCopies']));
});
