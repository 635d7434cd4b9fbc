// The guarantees of the native stack, on a home of its own. The tests run in order.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { get } from 'node:http';
import { changePlan, holdPort, httpUrl, isAlive } from '@doorbuster/native-stack';
import { eventually, TestStack } from '@doorbuster/testing';

const stack = TestStack.create({ PRODUCT_COUNT: '100' });
const { home } = stack;
/** The shop runs behind nginx until its first `down`, and without it after that. */
const withNginx = new TestStack(home, { PRODUCT_COUNT: '100', NGINX: 'on', EDGE_CACHE: 'on' });
afterAll(() => stack.stop());
jest.setTimeout(180_000);

const everyProcess = () => [home.supervisor.read(), ...home.processes.read().map((p) => p.process)];
const readState = async () => (await stack.run('redis-cli', 'state', 'GET', 'kept')).trim();
let product;

test('a first start that was killed halfway is resumed', async () => {
  const interrupted = withNginx.spawnCli('up');
  await eventually(() => expect(home.livePids().has('state-8')).toBe(true), { timeoutMs: 60_000 });
  interrupted.kill('SIGKILL');

  await withNginx.run('up');
  expect((await stack.client().get('/api/products/100')).status).toBe(200);
  const roles = (await stack.status()).redis.map(({ cluster, role }) => `${cluster} ${role}`);
  expect(roles.sort()).toEqual([
    ...Array(3).fill('cache primary'),
    'cache spare',
    ...Array(3).fill('state primary'),
    ...Array(4).fill('state replica'),
    'state spare',
  ]);
});

test('a second up changes nothing', async () => {
  const before = home.livePids();
  await withNginx.run('up');
  expect(home.livePids()).toEqual(before);
});

describe('nginx', () => {
  test("has the shop's port, caches products, and hides the private routes", async () => {
    const { shopUrl, nginx } = await stack.status();
    expect(await stack.run('status')).toMatch(RegExp(`nginx +proxy +${shopUrl} +${nginx.pid}`));
    expect((await stack.client().get('/metrics')).status).toBe(404);
    await eventually(async () => {
      const { headers } = await stack.client().get('/api/products/7');
      expect(headers.get('x-edge-cache')).toBe('HIT');
    });
  });

  // Only Linux has more than one loopback address.
  (process.platform === 'linux' ? test : test.skip)('lets limits count the real client', () => {
    async function requestsLeft(localAddress, claimed) {
      const options = { localAddress, headers: { 'x-forwarded-for': claimed }, agent: false };
      const url = `${stack.access.shopUrl}/api/categories`;
      const [reply] = await once(get(url, options), 'response');
      return Number(/r=(\d+)/.exec(reply.resume().headers.ratelimit)[1]);
    }
    let host = 1;
    return eventually(async () => {
      const [one, another] = [`127.0.0.${++host}`, `127.0.0.${++host}`];
      const first = await requestsLeft(one, '203.0.113.1');
      expect(await requestsLeft(one, '203.0.113.2')).toBe(first - 1);
      expect(await requestsLeft(another, '203.0.113.1')).toBe(first);
    });
  });

  test('uses a new gateway without a restart', async () => {
    const before = home.livePids();
    await withNginx.run('up', '--scale', 'gateway=2');
    expect([...home.livePids()]).toEqual(expect.arrayContaining([...before]));

    await eventually(async () => {
      await stack.client().get(`/api/products/${randomInt(1000, 1_000_000)}`);
      const { body } = await stack.client().at(stack.privateUrlsOf('gateway')[1]).get('/metrics');
      expect(body).toMatch(/^gateway_product_reads_total\{.*\} [1-9]/m);
    });
  });
});

test('secrets are unique to this home, unreadable to other users, and on no command line', async () => {
  const secrets = Object.values(home.secrets.read());
  const second = TestStack.create();
  const generated = await second.home.change(
    () => {},
    async (secrets) => secrets,
  );
  await second.stop();
  const others = Object.values(generated);
  expect(new Set([...secrets, ...others]).size).toBe(2 * secrets.length);

  const commands = home.wanted.read().specs.flatMap(({ launch }) => launch.command);
  expect(secrets.filter((secret) => commands.join().includes(secret))).toEqual([]);
  for (const file of [
    home.secrets.path,
    home.wanted.path,
    `${home.dataOf('cache-1')}/redis.conf`,
  ]) {
    expect(statSync(file).mode & 0o077).toBe(0);
  }
});

test('killed processes restart, and a state primary returns as a replica of the promoted node', async () => {
  const stateNodes = async () => (await stack.status()).redis.filter((n) => n.cluster === 'state');
  const primary = (await stateNodes()).findIndex(({ role }) => role === 'primary');
  const victims = ['nginx', 'catalog-1', 'cache-1', `state-${primary + 1}`, 'postgres'];
  const before = home.livePids();
  await Promise.all(victims.map((id) => stack.signal(id, 'SIGKILL')));
  await stack.heal();

  const after = home.livePids();
  const changed = [...after.keys()].filter((id) => after.get(id) !== before.get(id));
  expect(changed.sort()).toEqual(victims.sort());
  const returned = (await stateNodes())[primary];
  expect(returned).toMatchObject({ role: 'replica', pid: after.get(`state-${primary + 1}`) });
});

test('doctor, status and the control room name a state node that cannot write to its disk', async () => {
  const { port } = (await stack.status()).redis.find(
    (n) => n.cluster === 'state' && n.role === 'primary',
  );
  const { id } = home.plan.read().redis.find((node) => node.port === port);
  const save = () => stack.run('redis-cli', 'state', '-p', String(port), 'BGSAVE', 'SCHEDULE');
  // A folder in the snapshot's place makes the save fail, as a full disk does.
  const snapshot = `${home.dataOf(id)}/dump.rdb`;
  rmSync(snapshot, { force: true });
  mkdirSync(snapshot);
  await save();
  await eventually(async () => {
    const { clusters } = (await stack.client().at(stack.access.controlUrl).get('/api/room/next'))
      .body;
    expect(clusters.state.filter((node) => node.cannotSave)).toMatchObject([{ name: id }]);
  });
  const problem = expect.stringContaining(`${id} cannot write to its disk`);
  expect(await stack.cli('status')).toMatchObject({ stderr: problem });
  expect(await stack.cli('doctor')).toMatchObject({ exitCode: 1, stdout: problem });

  rmSync(snapshot, { recursive: true });
  await save();
  await eventually(async () => expect((await stack.cli('status')).stderr).not.toEqual(problem));
});

test('redis-cli --all reaches every primary, and without it a note says that it did not', async () => {
  const keys = ['a', 'b', 'c'];
  for (const key of keys) await stack.run('redis-cli', 'cache', 'SET', key, '1');
  const { stderr } = await stack.cli('redis-cli', 'cache', 'flushall');
  expect(stderr).toMatch(/only cache-1.*--all/);
  const found = await stack.run('redis-cli', '--all', 'cache', 'KEYS', '?');
  expect(found.match(/^[abc]$/gm)).toHaveLength(2);

  await stack.cli('redis-cli', '--all', 'cache', 'INCR', 'counted');
  expect(await stack.run('redis-cli', 'cache', 'GET', 'counted')).toMatch(/^1$/m);

  await stack.run('redis-cli', 'cache', '--all', 'FLUSHALL');
  expect(await stack.run('redis-cli', '--all', 'cache', 'KEYS', '?')).not.toMatch(/^[abc]$/m);
});

test('down leaves no process, even with the supervisor killed and a node frozen', async () => {
  await eventually(async () => {
    const reply = await stack.admin().post('/api/admin/products', { name: 'Kept', priceCents: 1 });
    expect(reply.status).toBe(201);
    product = reply.body;
  });
  await stack.run('redis-cli', 'state', 'SET', 'kept', 'yes');
  const processes = everyProcess();
  process.kill(home.supervisor.read().pid, 'SIGKILL');
  await stack.signal('cache-2', 'SIGSTOP');

  await stack.run('down');
  expect(processes.filter(isAlive)).toEqual([]);
  expect(await stack.cli('status')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('No shop is running'),
  });
});

test('with all its ports taken meanwhile, the stack comes back with its data', async () => {
  const { postgres, redis, replicas } = home.plan.read();
  const ports = [postgres, ...redis, ...replicas].map(({ port }) => port);
  const squatters = await Promise.all(ports.map(holdPort));
  try {
    await stack.run('up', '--scale', 'gateway=1');
  } finally {
    for (const squatter of squatters) squatter?.close();
  }
  expect((await stack.status()).redis.filter(({ port }) => ports.includes(port))).toEqual([]);
  expect(await readState()).toBe('yes');
  expect((await stack.client().get(`/api/products/${product.id}`)).body.name).toBe('Kept');
});

test('reset gives a fresh shop at the same address', async () => {
  const { shopUrl } = stack.access;
  await stack.run('reset');
  expect(stack.access.shopUrl).toBe(shopUrl);
  expect(await readState()).toBe('');
  expect((await stack.client().get(`/api/products/${product.id}`)).status).toBe(404);
});

test('a service with a debugger attached still stops', async () => {
  await changePlan(
    home,
    () => {},
    (plan) => void (plan.debug = true),
  );
  const url = httpUrl(home.plan.read().replicas.find(({ id }) => id === 'payment-1').debugPort);
  const [{ id }] = await (await fetch(`${url}/json`)).json();
  const headers = { connection: 'upgrade', upgrade: 'websocket', 'sec-websocket-key': 'any' };
  const [, socket] = await once(get(`${url}/${id}`, { headers }), 'upgrade');
  // Like any WebSocket client, it hangs up on a close frame, the only one that it can be sent.
  socket.on('error', () => {}).once('data', () => socket.end());

  const pid = home.livePids().get('payment-1');
  await stack.signal('payment-1', 'SIGTERM');
  await eventually(() => expect(home.livePids().get('payment-1')).not.toBe(pid));
});

test('an option that a service refuses fails the start, with the service’s error message', async () => {
  await stack.run('down');
  const { exitCode, stderr } = await new TestStack(home, { PRODUCT_COUNT: 'many' }).cli('up');
  expect(stderr).toMatch(/catalog-1 keeps exiting[^]*PRODUCT_COUNT/);
  expect(exitCode).toBe(1);
  expect([home.isSupervised(), home.livePids().size]).toEqual([false, 0]);
});
