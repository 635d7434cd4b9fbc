// A change shows on every gateway: at once when its invalidation arrives, and within a second when
// that is lost. A slow machine only makes the waits longer, so they cannot fail a correct shop.
import { setTimeout as sleep } from 'node:timers/promises';
import { productKey } from '@doorbuster/platform/keys';
import { connectCluster, readRemedies } from '@doorbuster/redis-patterns';
import { withConnection } from '@doorbuster/service-kit/postgres';
import { eventually, HttpClient, sharedStack } from '@doorbuster/testing';

const stack = sharedStack();
const admin = stack.admin();
const { loadKey } = stack.access;
const gateways = stack.urlsOf('gateway');
const cache = connectCluster(stack.access.redisUrls.cache);
const sql = (text) => withConnection(stack.access.postgresUrl, (client) => client.query(text));
let id, crowd;

const read = (url) => HttpClient.named(url, loadKey).get(`/api/products/${id}`);
const prices = () => Promise.all(gateways.map(async (url) => (await read(url)).body.priceCents));
const change = async (priceCents) =>
  expect((await admin.patch(`/api/admin/products/${id}`, { priceCents })).status).toBe(200);
const servedFrom = (tier) =>
  Promise.all(
    gateways.map((url) =>
      eventually(async () => expect((await read(url)).headers.get('x-served-from')).toBe(tier)),
    ),
  );

/** Readers on both gateways, who keep the product hot and race each change with refills. */
function startCrowd() {
  let [going, lingering] = [true, false];
  const readers = [...gateways, ...gateways].map(async (url) => {
    while (going) {
      await read(url);
      if (lingering) await sleep(25);
    }
  });
  return {
    /** While nothing changes there is no race, so they only keep the product hot. */
    async lingerFor(ms) {
      lingering = true;
      await sleep(ms);
      lingering = false;
    },
    stop: () => ((going = false), Promise.all(readers)),
  };
}

const remedies = Object.keys(readRemedies);
// The cache has no replica to serve from. The remedy's own tests add one, and make it lag.
const serving = remedies.filter((name) => name !== 'replicaReads');
const serveFrom = async (tier) => {
  const switches = remedies.map((name) => [name, name === tier ? 'on' : 'off']);
  await stack.override({ hotKeyRate: 2, ...Object.fromEntries(switches) });
  await servedFrom(tier);
};

beforeEach(async () => {
  ({ id } = (await admin.post('/api/admin/products', { name: 'Celebrity', priceCents: 0 })).body);
  crowd = startCrowd();
});
afterEach(async () => {
  await crowd.stop();
  await stack.heal();
});
afterAll(async () => {
  cache.disconnect();
  await stack.override({});
});

test.each(['redis', ...serving])(
  '200 changes of a product served from %s all show',
  async (tier) => {
    await serveFrom(tier);
    let atFirstRead = 0;
    for (let price = 1; price <= 200; price++) {
      await change(price);
      const seen = await prices();
      if (seen.every((each) => each === price)) atFirstRead += 1;
      else await eventually(async () => expect(await prices()).toEqual([price, price]));
    }
    // A read may overtake the message. With expiry alone, almost all first reads would be stale.
    expect(atFirstRead).toBeGreaterThan(100);
    await crowd.lingerFor(1000);
    expect(await prices()).toEqual([200, 200]);
  },
);

test.each(serving)(
  'with %s, a change whose message is lost shows within a second',
  async (tier) => {
    await serveFrom(tier);
    await sql(`UPDATE catalog.products SET price_cents = 7, version = 2 WHERE id = ${id}`);
    await cache.del(productKey(id));
    await crowd.lingerFor(1000);
    expect(await prices()).toEqual([7, 7]);
  },
);

test('a change whose catalog died right after the commit is announced from the outbox', async () => {
  await serveFrom('nearCache');
  await sql(`UPDATE catalog.products SET price_cents = 8, version = 2 WHERE id = ${id};
             INSERT INTO catalog.outbox (message, due_at) VALUES ('{"id": ${id}, "version": 2}', now())`);
  await eventually(async () => expect(await prices()).toEqual([8, 8]));
});

test('a cache node that was frozen through a change does not keep its old entry', async () => {
  await serveFrom('nearCache');
  const address = cache.addressOf(productKey(id));
  const node = (await stack.status()).redis.find(({ host, port }) => address === `${host}:${port}`);
  await stack.signal(node, 'SIGSTOP');
  await change(9);
  await eventually(async () => expect(await prices()).toEqual([9, 9]));

  await stack.heal();
  await eventually(async () => expect((await sql('TABLE catalog.outbox')).rows).toEqual([]));
  await crowd.lingerFor(1000);
  expect(await prices()).toEqual([9, 9]);
});
