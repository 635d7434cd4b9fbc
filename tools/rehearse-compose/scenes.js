// The scenarios that the Compose project is tested with. The first one that fails ends the run.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '@doorbuster/cluster-ops';
import { Project } from './project.js';

const [folder, ...asked] = process.argv.slice(2);
const SCALE = { catalog: 2 };
const project = new Project(folder);

const cli = (words, options) =>
  project.find('control').exec(['doorbuster', ...words.split(' ')], options);
const status = async () => JSON.parse((await cli('status --json')).stdout);
const roleOf = async (name) => (await status()).redis.find(({ host }) => host === name).role;
const lab = (words) => cli(`lab ${words}`, { stdout: 'inherit', stderr: 'inherit' });

async function shop(path, token, body, idempotencyKey = randomUUID()) {
  const { address } = project.find('nginx') ?? project.find('gateway');
  const reply = await globalThis.fetch(`http://${address}:8080${path}`, {
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
    headers: {
      'content-type': 'application/json',
      'idempotency-key': idempotencyKey,
      ...(token && { authorization: `Bearer ${token}` }),
    },
  });
  assert.ok(reply.ok, `${path} answered ${reply.status}`);
  return path === '/' ? reply.text() : reply.json();
}

/** Signs up and buys. Returns a check that the session and the confirmed order are there. */
async function buy() {
  const account = { email: `${randomUUID()}@example.com`, password: randomUUID() };
  const { token } = await waitFor('a sign-up', () => shop('/api/auth/register', null, account));
  const { priceCents } = await waitFor('a product', () => shop('/api/products/1'));
  const items = [{ productId: 1, quantity: 1, priceCents }];
  // Just after a start, checkout may not have found catalog yet.
  const { id } = await waitFor('an order', () => shop('/api/orders', token, { items }, 'key'));
  const isConfirmed = async () => (await shop(`/api/orders/${id}`, token)).status === 'confirmed';
  const check = () => waitFor('the order to be confirmed', isConfirmed);
  await check();
  return check;
}

/** Kills every container once the first slots have been assigned, as a power cut would. */
async function startAfterInterruption() {
  const first = project.up(SCALE);
  const nodesConf = join(folder, 'volumes/state-1/nodes.conf');
  const hasSlots = () => fs.readFileSync(nodesConf, 'utf8').includes('0-5460');
  await Promise.race([first, waitFor('slots', hasSlots, { timeoutMs: 120_000 })]);
  await project.down('SIGKILL');
  await assert.rejects(first, /setup failed/);
  await project.up(SCALE);
}

const scenes = {
  async commands() {
    assert.match(await shop('/'), /<html/);
    const { services, redis } = await status();
    assert.equal(services.filter(({ name }) => name === 'catalog').length, 2);
    assert.equal(redis.filter(({ role }) => role === 'primary').length, 6);
    assert.match((await cli('redis-cli state PING')).stdout, /PONG/);
    assert.match((await cli('key x')).stdout, /cache-3\b/);
    assert.match((await cli('up', { reject: false })).stderr, /docker compose up/);
    const others = ['status', 'set nearCache on', 'settings', 'hotkeys', 'dead-letters'];
    for (const words of [...others, 'cluster isolate x', 'cluster isolate x --undo']) {
      await cli(words);
    }
  },

  async addresses() {
    for (const signal of [undefined, 'SIGKILL']) {
      const isIntact = await buy();
      await project.down(signal);
      await project.up(SCALE);
      await isIntact();
    }
    await buy();
    await cli('audit');
  },

  async crash() {
    const isIntact = await buy();
    const primary = (await roleOf('state-1')) === 'primary' ? 'state-1' : 'state-5';
    project.find(primary).process.kill('SIGKILL');
    await waitFor('its return as a replica', async () => (await roleOf(primary)) === 'replica');
    await isIntact();
  },

  celebrity: () => lab('celebrity --checks counts'),
  failover: () => lab('failover --checks counts'),

  async withoutControl() {
    await project.find('control').stop();
    await buy();
  },

  async nginx() {
    await project.down();
    project.services = project.servicesWithNginx;
    await project.up({ gateway: 2 });
    const isIntact = await buy();
    await project.find('gateway').stop();
    await isIntact();
    await buy();
  },
};

try {
  const unknown = asked.find((name) => !Object.hasOwn(scenes, name));
  assert.ok(!unknown, `There is no scene "${unknown}". There are: ${Object.keys(scenes)}`);
  const chosen = Object.entries(scenes).filter(([name]) => !asked.length || asked.includes(name));
  for (const [name, play] of [['start', startAfterInterruption], ...chosen]) {
    await play();
    console.log(`✓ ${name}, after ${Math.round(process.uptime())} s`);
  }
} catch (error) {
  for (const { name, log } of project.containers.filter(({ log }) => fs.existsSync(log))) {
    console.error(`--- ${name}\n${fs.readFileSync(log, 'utf8').slice(-600)}`);
  }
  console.error(error);
  process.exit(1);
}
process.exit(0);
