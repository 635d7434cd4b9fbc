import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { moveSlots, ownerOf, withCluster } from '@doorbuster/cluster-ops';
import { orderEvents } from '@doorbuster/contracts';
import { productChannel } from '@doorbuster/platform/keys';
import { connectCluster, keySlot, StreamQueue } from '@doorbuster/redis-patterns';
import { JsonSocket } from '@nestjs/microservices';
import { EventListener, eventually, sharedStack } from '@doorbuster/testing';

const stack = sharedStack();
const admin = stack.admin();
const gateways = stack.urlsOf('gateway');
const stateUrls = stack.access.redisUrls.state;
const redis = connectCluster(stateUrls);
const orderStream = new StreamQueue(redis, orderEvents);
let listeners = [];
let product;

beforeEach(async () => {
  product = (await admin.post('/api/admin/products', { name: 'Kite', priceCents: 500 })).body.id;
  await setStock(1000);
});
afterEach(() => {
  for (const listener of listeners) listener.close();
  listeners = [];
});
afterAll(async () => {
  redis.disconnect();
  await stack.heal();
});

const setStock = (available) => admin.put(`/api/admin/products/${product}/stock`, { available });
const setPrice = (priceCents) => admin.patch(`/api/admin/products/${product}`, { priceCents });

async function listen(client, query?, lastId?) {
  const listener = await EventListener.open(client, query, lastId);
  listeners.push(listener);
  return listener;
}

const watch = (gateway = 0) => listen(stack.client().at(gateways[gateway]), `?product=${product}`);

async function newShopper() {
  const { tokens } = (await admin.post('/api/admin/shoppers', { count: 1 })).body;
  const shopper = stack.client().as(tokens[0]);
  return Object.assign(shopper, { id: (await shopper.get('/api/auth/me')).body.id });
}

/** Returns the order's id once it is confirmed. */
async function buy(shopper) {
  const items = [{ productId: product, quantity: 1, priceCents: 500 }];
  const key = { 'idempotency-key': randomUUID() };
  return eventually(async () => {
    const { body } = await shopper.post('/api/orders', { items }, key);
    expect((await shopper.get(`/api/orders/${body.id}`)).body.status).toBe('confirmed');
    return body.id;
  });
}

/** Puts events on the Stream as checkout does, for the tests that must choose their ids. */
const addOrderEvents = ({ id: accountId }, ids) =>
  orderStream.add([ids.map((id) => ({ id, accountId, status: 'confirmed', totalCents: 500 }))]);

const orderIds = (listener) => listener.heard('order').map(({ id }) => id);
const receives = (listener, ids) => eventually(() => expect(orderIds(listener)).toEqual(ids));
const receivesLast = (listener, kind, data) =>
  eventually(() => expect(listener.heard(kind).at(-1)).toMatchObject(data));
const ends = (listener) => eventually(() => expect(listener.ended).toBe(true));

async function inboxOf({ id }) {
  const found = await Promise.all(redis.nodes('master').map((node) => node.keys(`inbox:*:${id}`)));
  return found.flat()[0];
}

async function subscribersOf(channel) {
  const asked = redis.nodes('master').map((node) => node.pubsub('SHARDNUMSUB', channel));
  return (await Promise.all(asked)).reduce((sum, [, count]) => sum + count, 0);
}

describe('order events', () => {
  test('each shopper gets only their own orders, on every stream', async () => {
    const [ann, bob] = [await newShopper(), await newShopper()];
    const [first, second] = [await listen(ann), await listen(ann.at(gateways[1]))];
    const [bobs, visitor] = [await listen(bob), await watch()];
    const [anns, bobsOrder] = [await buy(ann), await buy(bob)];
    await Promise.all([
      receives(first, [anns]),
      receives(second, [anns]),
      receives(bobs, [bobsOrder]),
    ]);
    expect(first.heard('order')).toEqual([{ id: anns, status: 'confirmed', totalCents: 500 }]);
    await receivesLast(visitor, 'stock', { available: 998 });
    expect(orderIds(visitor)).toEqual([]);
    expect(await redis.pttl(await inboxOf(ann))).toBeGreaterThan(0);

    // Another shopper's event id gives no access to their inbox.
    const other = await listen(bob, '', first.events[0].id);
    expect(orderIds(other)).not.toContain(anns);
  });

  test('a shopper who reconnects catches up, and gets a redelivered event once', async () => {
    const shopper = await newShopper();
    const before = await listen(shopper);
    await addOrderEvents(shopper, [1]);
    await receives(before, [1]);
    before.close();
    await addOrderEvents(shopper, [1, 2, 2, 3]);
    await receives(await listen(shopper, '', before.lastId), [2, 3]);
    await receives(await listen(shopper, `?lastEventId=${before.lastId}`), [2, 3]);
  });

  test('an entry in the stored format is delivered, and a price event keeps its id', async () => {
    const shopper = await newShopper();
    const before = await listen(shopper, `?product=${product}`);
    await addOrderEvents(shopper, [1]);
    await receives(before, [1]);
    await setPrice(400);
    await receivesLast(before, 'price', { priceCents: 400 });
    before.close();
    const body = 'event: order\ndata: {"id":2,"status":"declined","totalCents":7}\n\n';
    await redis.xadd(await inboxOf(shopper), '*', 'name', 'order:2', 'body', body);
    await receives(await listen(shopper, '', before.lastId), [2]);
  });

  test('a stream ends with its session, and sends nothing after that', async () => {
    const shopper = await newShopper();
    const listener = await listen(shopper);
    expect((await shopper.post('/api/auth/logout')).status).toBe(204);
    await addOrderEvents(shopper, [1]);
    await ends(listener);
    expect(orderIds(listener)).toEqual([]);
    expect((await shopper.get('/api/events')).status).toBe(401);
  });
});

describe('product events', () => {
  test('all listeners get a change from one subscription per process, which ends with them', async () => {
    const watchers = [];
    while (watchers.length < 40) watchers.push(await watch(watchers.length % 2));
    // The two gateways may have chosen the same replica of notification.
    await eventually(async () =>
      expect([1, 2]).toContain(await subscribersOf(productChannel(product))),
    );
    await setPrice(400);
    await setStock(7);
    for (const listener of watchers) {
      await receivesLast(listener, 'stock', { productId: product, available: 7 });
      await receivesLast(listener, 'price', { productId: product, priceCents: 400, version: 2 });
      listener.close();
    }
    await eventually(async () => expect(await subscribersOf(productChannel(product))).toBe(0));
  });

  test('a resumed stream gets the latest state', async () => {
    const before = await watch();
    before.close();
    await setPrice(300);
    const after = await listen(stack.client(), `?product=1, ${product},`, before.lastId);
    await eventually(() =>
      expect(after.heard('price')).toContainEqual({
        productId: product,
        priceCents: 300,
        version: 2,
      }),
    );
  });
});

describe('refusals', () => {
  test.each([
    ['?product=abc', {}, 400, /product/],
    ['?product=0', {}, 400, /product/],
    [`?product=${Array.from({ length: 21 }, (_, index) => index + 1)}`, {}, 400, /at most 20/],
    ['?product=2000000000', {}, 404, /no product 2000000000/],
    ['?product=1', { 'last-event-id': '+' }, 400, /Last-Event-ID/],
    ['?product=1&lastEventId=1-2-3', {}, 400, /lastEventId/],
    ['?product=1&include=all', {}, 400, /snapshot, figures, boards or drop/],
    ['?product=', {}, 401, /Sign in, or name a product/],
  ])('%s with %j is a %i', async (query, headers, status, detail) => {
    const { body } = await stack.client().get(`/api/events${query}`, headers);
    expect(body).toMatchObject({ status, detail: expect.stringMatching(detail) });
  });

  test('one client may open 200 streams, and another one after it has closed one', async () => {
    const client = stack.client();
    const query = `?product=${product}`;
    const open = [];
    while (open.length < 200)
      open.push(...(await Promise.all(Array.from({ length: 20 }, () => listen(client, query)))));
    expect((await client.get(`/api/events${query}`)).body).toMatchObject({ code: 'rate-limited' });
    await watch();
    open[0].close();
    await eventually(() => listen(client, query));
  });

  test('notification opens a stream only for the service token', async () => {
    const { plan, secrets } = stack.home.running();
    const { rpcPort } = plan.replicas.find(({ service }) => service === 'notification');
    const socket = connect(rpcPort, '127.0.0.1');
    const rpc = new JsonSocket(socket);
    const call = async (id, token) => {
      rpc.sendMessage({ token, packets: [{ id, pattern: 'notification.product', data: product }] });
      return (await once(socket, 'message'))[0].packets[0];
    };
    expect((await call(1, secrets.adminToken)).err.message).toMatch(/wrong SERVICE_TOKEN/);
    expect(await call(2, secrets.serviceToken)).toEqual({ id: 2, response: expect.any(Array) });
    socket.destroy();
  });
});

test('the fan-out lab passes, and fails when a reader misses more than the inbox holds', async () => {
  const lab = async (options) =>
    JSON.parse((await stack.cli('lab', 'fan-out', '--json', ...options.split(' '))).stdout);
  const { passed, variants } = await lab('--messages 100 --away 30');
  expect([passed, ...variants.map(({ metrics }) => metrics.missed)]).toEqual([true, 30, 30, 0]);
  expect(await lab('--variants inbox --messages 10 --away 60 --capacity 50')).toMatchObject({
    passed: false,
    variants: [{ metrics: { missed: 60, gapsReported: 1 } }],
  });
});

describe('faults', () => {
  test('during a slot migration a shopper gets each event once and in order', async () => {
    const shopper = await newShopper();
    const listener = await listen(shopper);
    const slot = keySlot(await inboxOf(shopper));
    const bought = [];
    await withCluster(stateUrls, async (cluster) => {
      const nodes = await cluster.topology();
      for (const target of [nodes.find(({ role }) => role === 'spare'), ownerOf(nodes, slot)]) {
        const buying = (async () => {
          for (let count = 0; count < 4; count++) bought.push(await buy(shopper));
        })();
        await Promise.all([buying, moveSlots(cluster, [slot], target)]);
        await eventually(() => expect(orderIds(listener).toSorted()).toEqual(bought.toSorted()));
      }
    });
    const entries = await redis.xrange(await inboxOf(shopper), '-', '+');
    const posted = new Set(
      entries.flatMap(([, fields]) => /^order:(\d+)/.exec(fields[1])?.[1] ?? []),
    );
    expect(orderIds(listener)).toEqual([...posted].map(Number));
  });

  test('during a failover nothing repeats or goes back, and resync follows', async () => {
    const shopper = await newShopper();
    const listener = await listen(shopper, `?product=${product}`);
    const key = await inboxOf(shopper);
    await addOrderEvents(shopper, [1, 2]);
    await receives(listener, [1, 2]);

    const { redis: nodes } = await stack.status();
    const primary = nodes.find(({ host, port }) => `${host}:${port}` === redis.addressOf(key));
    await stack.signal(primary, 'SIGKILL');
    const killedAt = Date.now();
    await setPrice(450);
    await eventually(() => {
      const resync = listener.events.findLast(({ event }) => event === 'resync');
      expect(parseInt(resync.id)).toBeGreaterThan(killedAt);
    });
    await eventually(() => addOrderEvents(shopper, [1, 2, 3]));
    await receives(listener, [1, 2, 3]);
    await receivesLast(listener, 'price', { priceCents: 450 });

    // A price or stock event repeats the id before it.
    const ids = listener.events.filter(({ data }) => !data.productId).map(({ id }) => id);
    expect(ids).toEqual(
      [...new Set(ids)].sort((a, b) => a.localeCompare(b, 'en', { numeric: true })),
    );
    await stack.heal();
  });

  test('new streams skip a frozen replica; with all frozen, streams end and new ones get 503', async () => {
    const before = await watch();
    await stack.signal('notification-1', 'SIGSTOP');
    // The gateway chooses a replica by the time, so some of these streams try the frozen one first.
    await eventually(
      async () => {
        for (let id = 1; id <= 10; id++) await listen(stack.client(), `?product=${id}`);
      },
      { timeoutMs: 10_000 },
    );
    await stack.signal('notification', 'SIGSTOP');
    const { status, headers } = await stack.client().get('/api/events?product=11');
    expect([status, headers.get('retry-after')]).toEqual([503, '1']);
    await ends(before);
    await stack.heal();
  });

  test('events that the Streams dropped while nobody read them lead to resync', async () => {
    const shopper = await newShopper();
    const before = await listen(shopper);
    before.close();
    await stack.signal('notification', 'SIGSTOP');
    const stranger = [{ id: 1, accountId: 2 ** 40, status: 'declined', totalCents: 0 }];
    await orderStream.add(
      Array(orderEvents.partitions * (orderEvents.maxLength + 250)).fill(stranger),
    );
    await stack.heal();
    const after = await eventually(() => listen(shopper, '', before.lastId));
    await receivesLast(after, 'resync', {});
  });

  test.each(['gateway', 'notification'])(
    '%s stops cleanly with listeners attached',
    async (name) => {
      const shopper = await newShopper();
      const attached = [await listen(shopper), await watch(), await watch(1)];
      const logs = () => stack.run('logs', name, '--lines', '100000');
      const fatal = async () => (await logs()).split('Cannot go on').length;
      const fatalBefore = await fatal();
      const { services } = await stack.status();
      await stack.signal(name, 'SIGTERM');
      await Promise.all(attached.map(ends));
      await eventually(async () => {
        const pids = (await stack.status()).services.filter((each) => each.name === name);
        expect(services.filter((old) => pids.some(({ pid }) => pid === old.pid))).toEqual([]);
      });
      await stack.heal();
      expect(await fatal()).toBe(fatalBefore);

      const back = await eventually(() => listen(shopper, '', attached[0].lastId));
      await receives(back, [await buy(shopper)]);
    },
  );
});
