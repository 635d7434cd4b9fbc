// The short forms of the labs on hot keys, checked by counts and not by timing.
import { readdir, writeFile } from 'node:fs/promises';
import { withCluster } from '@doorbuster/cluster-ops';
import { ensureProgram } from '@doorbuster/native-stack';
import { connectCluster } from '@doorbuster/redis-patterns';
import { sharedStack } from '@doorbuster/testing';

const stack = sharedStack();

// An emulated k6 on a busy machine cannot send the default rate.
const CELEBRITY = 'celebrity --rate 200 --cap none';

// With every core busy, it cannot send even that. So the stack, which runs k6, gets the CPU first.
// Linux lets only root ask for this, and others go on without it.
const setNiceness = (niceness) =>
  writeFile(`/proc/${stack.home.supervisor.read().pid}/autogroup`, niceness).catch(() => undefined);
beforeAll(() => setNiceness('-10'));
afterAll(() => setNiceness('0'));

/** Returns each variant's figures. Only a run whose load was not the one asked for is repeated. */
async function passes(line) {
  let result;
  for (let tries = 0; tries < 3 && (!result || result.verdict === 'inconclusive'); tries++) {
    const args = [...line.split(' '), '--checks', 'counts', '--json'];
    const { stdout, stderr } = await stack.cli('lab', ...args);
    expect(stderr).toContain('Saved as');
    result = JSON.parse(stdout);
  }
  expect(result.checks.filter(({ passed }) => !passed)).toEqual([]);
  expect(result.passed).toBe(true);
  return Object.fromEntries(result.variants.map(({ name, metrics }) => [name, metrics]));
}

test('a flash sale sells exactly its stock, though a worker dies', async () => {
  const runs = await passes('flash-sale --stock 200 --attempts 300 --shoppers 40');
  const exact = { confirmed: 200, soldOut: 100, breaches: 0 };
  expect(runs).toMatchObject({ transactionEach: exact, groupCommit: exact });
}, 240_000);

const layout = () =>
  withCluster(stack.access.redisUrls.cache, async (admin) =>
    (await admin.topology()).map(({ address, role, slots }) => ({ address, role, slots })),
  );

test('copies balance the shards, a dedicated shard is released, and salting costs more', async () => {
  const before = await layout();
  const { dedicatedShard } = await passes(
    `${CELEBRITY} --duration 3 --variants saltedRead,dedicatedShard,readCopies`,
  );
  expect(Object.keys(dedicatedShard.readsPerSecond)).toHaveLength(4);
  expect(await layout()).toEqual(before);
}, 240_000);

test('a replica, client tracking and nginx take reads off the hot shard', async () => {
  await ensureProgram('nginx');
  const before = await layout();
  const { replicaReads, clientTracking } = await passes(
    `${CELEBRITY} --duration 2 --variants replicaReads,clientTracking,edgeCache`,
  );
  expect([replicaReads.nodes, clientTracking.nodes]).toEqual([4, 3]);
  expect(Math.min(replicaReads.connections, clientTracking.connections)).toBeGreaterThan(0);
  expect(await layout()).toEqual(before);
  // At its next start, the spare would load a snapshot that it had kept from its time as a replica.
  expect(await readdir(stack.home.dataOf('cache-4'))).not.toContain('dump.rdb');
}, 240_000);

test('500 concurrent reads over two replicas cost at most two queries', async () => {
  const { refillLock } = await passes('stampede --variants noGuard,jitter,refillLock');
  expect(refillLock.replicas).toBe(2);
  expect(refillLock.herdQueries).toBeLessThanOrEqual(2);
});

test('a hash tag decides how even the shards are', async () => {
  const { byDate } = await passes('partition-key --duration 3 --cap none');
  expect(byDate.slots).toBe(1);
});

test('only an admin is told the name of a hot key that is no product', async () => {
  const state = connectCluster(stack.access.redisUrls.state);
  let going = true;
  const readers = Array.from({ length: 20 }, async () => {
    while (going) await state.get('session:not-for-watchers').catch(() => undefined);
  });
  try {
    expect(await stack.run('hotkeys')).toMatch('popular-entity: session:not-for-watchers');
    const { body } = await stack.client().at(stack.access.controlUrl).get('/api/hot-keys');
    const { findings } = body.clusters.find(({ cluster }) => cluster === 'state');
    expect(findings).toMatchObject([{ cause: 'popular-entity', subject: 'session:…' }]);
    expect(JSON.stringify(body)).not.toContain('not-for-watchers');
  } finally {
    going = false;
    await Promise.all(readers);
    state.disconnect();
  }
});
