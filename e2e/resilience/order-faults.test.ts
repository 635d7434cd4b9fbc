import { setTimeout as sleep } from 'node:timers/promises';
import { moveSlots, withCluster } from '@doorbuster/cluster-ops';
import { orderEvents, orderQueue } from '@doorbuster/contracts';
import { SERVICES } from '@doorbuster/native-stack';
import { checkoutLockKey, dropRoom } from '@doorbuster/platform/keys';
import {
  connectCluster,
  keySlot,
  partitionKeys,
  StreamQueue,
  WaitingRooms,
} from '@doorbuster/redis-patterns';
import { EventListener, eventually, startStack } from '@doorbuster/testing';
import { Drops } from '../support/drops.js';
import { faultDurationMs } from '../support/fault-duration.js';
import {
  basket,
  get,
  order,
  withRetries,
  Shop,
  countOutcomes,
  tryOrder,
} from '../support/shopping.js';

const WORKER = 'checkout-worker';
let stack, shop, queue;

// A stack of its own, because these tests wipe and fill it. Pools of two must be enough for all.
beforeAll(async () => {
  const scale = ['gateway=2', 'checkout=2', `${WORKER}=2`];
  stack = await startStack({ scale, options: { PRODUCT_COUNT: '10', POSTGRES_POOL_SIZE: '2' } });
  shop = new Shop(stack);
  queue = new StreamQueue(shop.redis, orderQueue);
}, 180_000);
afterEach(async () => {
  await stack.heal();
  await shop.settings({});
  await shop.expectCleanAudit();
});
afterAll(async () => {
  await shop?.close();
  await stack?.stop();
});

const untilQueue = (stats) =>
  eventually(async () =>
    expect(await queue.stats()).toMatchObject({ ...stats, partitionsAway: 0 }),
  );
const untilRows = (sql, count) =>
  eventually(async () => expect((await shop.database.query(sql)).rowCount).toBe(count));

function onNodes(cluster, command, wanted = () => true) {
  return withCluster(stack.access.controlRedisUrls[cluster], async (admin) => {
    const nodes = (await admin.topology()).filter(wanted);
    await Promise.all(nodes.map((node) => command(admin.node(node))));
  });
}

/** A product of `units`, and a function that has as many shoppers buy one each. */
async function sale(units) {
  const [shoppers, id] = await Promise.all([shop.shoppers(units), shop.product(units)]);
  const sellOut = async () => {
    const replies = await Promise.all(shoppers.map((shopper) => order(shopper, basket(id))));
    expect(countOutcomes(replies)).toEqual({ 201: units });
  };
  return {
    id,
    shoppers,
    sellOut,
    allConfirmed: () => shop.untilBooks(id, { available: 0, confirmed: units }),
  };
}

const untilRanked = (id, unitsSold) =>
  eventually(async () =>
    expect(await get(stack.client(), `/api/rankings/products/${id}`)).toMatchObject({ unitsSold }),
  );

/** Each listener has received one order event. The Streams are empty, so no duplicate can follow. */
async function untilEachToldOnce(listeners) {
  const events = new StreamQueue(shop.redis, orderEvents);
  await untilRows('SELECT FROM checkout.outbox', 0);
  await eventually(async () => expect(await events.stats()).toMatchObject({ depth: 0 }));
  await eventually(() => {
    for (const listener of listeners) {
      expect(listener.heard('order')).toMatchObject([{ status: 'confirmed' }]);
    }
  }).finally(() => listeners.forEach((listener) => listener.close()));
}

test('a checkout paused past its lease makes no second order, and does not release the next lock', async () => {
  const { id, shoppers, allConfirmed } = await sale(1);
  const [shopper] = shoppers;
  const lockKey = checkoutLockKey((await get(shopper, '/api/auth/me')).id);
  const { body: cart } = await withRetries(() =>
    shopper.put(`/api/cart/items/${id}`, { quantity: 1 }),
  );
  const body = { cartRevision: cart.revision };

  const before = await shop.metric('checkout', 'checkout_batch_orders_count');
  const paused = await shop.database.transaction(async (tx) => {
    await tx.query('LOCK checkout.orders IN SHARE MODE');
    const reply = tryOrder(shopper, body);
    await shop.untilBlocked();
    const after = await shop.metric('checkout', 'checkout_batch_orders_count');
    const index = after.findIndex((count, replica) => count > before[replica]);
    await stack.signal(`checkout-${index + 1}`, 'SIGSTOP');
    return { index, reply };
  });
  expect((await paused.reply).status).toBe(503);
  expect((await order(shopper, body, 'second')).status).toBe(201);

  await shop.redis.set(lockKey, 'the next holder', 'EX', 90);
  await stack.heal();
  // Its batches run in turn, so once it has answered another attempt it is done with the first.
  await eventually(async () => {
    await tryOrder(shopper, body, 'second');
    expect(
      (await shop.metric('checkout', 'checkout_attempts_total'))[paused.index],
    ).toBeGreaterThan(0);
  });
  expect(await shop.redis.get(lockKey)).toBe('the next holder');
  await allConfirmed();
});

test('while the workers are stopped, overflow is refused, and all that was accepted finishes', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(100)]);
  await shop.settings({ orderBacklogLimit: 10 });
  await stack.signal(WORKER, 'SIGSTOP');
  for (let key = 0; key < 10; key++) {
    expect((await order(shopper, basket(id), `key-${key}`)).status).toBe(201);
  }
  await eventually(async () => {
    const [depth] = await shop.metric('checkout', 'stream_depth{topic="orders"}');
    expect(depth).toBeGreaterThanOrEqual(10);
  });

  // Each replica learns of the other's orders with its next count, so a few more may get in.
  await eventually(async () => {
    const { body, headers } = await tryOrder(shopper, basket(id));
    expect(body.detail).toMatch(/Too many orders/);
    expect(headers.get('retry-after')).toBe('1');
  });
  expect((await order(shopper, basket(id), 'key-0')).status).toBe(201);
  const { reserved } = await shop.books(id);
  expect(reserved).toBeLessThanOrEqual(20);

  await stack.signal(WORKER, 'SIGCONT');
  expect((await order(shopper, basket(id))).status).toBe(201);
  await shop.untilBooks(id, { available: 99 - reserved, confirmed: reserved + 1 });
});

test('workers killed mid-batch, and again before they acknowledge, charge, rank and announce each order once', async () => {
  const { id, shoppers, sellOut, allConfirmed } = await sale(30);
  const listeners = await Promise.all(
    shoppers.map((each) => eventually(() => EventListener.open(each))),
  );
  await shop.database.transaction(async (tx) => {
    await tx.query('LOCK checkout.sales');
    await sellOut();
    await shop.untilBlocked();
    await onNodes('state', (node) => node.acl('SETUSER', 'default', '-xack'));
    await stack.signal(WORKER, 'SIGKILL');
  });
  await allConfirmed();
  expect((await queue.stats()).pending).toBeGreaterThan(0);
  await stack.signal(WORKER, 'SIGKILL');
  await onNodes('state', (node) => node.acl('SETUSER', 'default', '+xack'));
  await untilQueue({ depth: 0, deadLetters: 0 });
  await untilEachToldOnce(listeners);
  await untilRanked(id, 30);
});

test('a charge that times out keeps its stock, and is retried without a second charge', async () => {
  const { id, sellOut, allConfirmed } = await sale(40);
  await shop.settings({ paymentTimeoutPercent: 100 });
  await sellOut();
  await untilRows(
    `SELECT FROM payment.charges JOIN checkout.unsettled ON key = 'order-' || order_id LIMIT 1`,
    1,
  );
  expect(await shop.books(id)).toEqual({ available: 0, reserved: 40 });
  await shop.settings({});
  await allConfirmed();
});

test('a malformed entry becomes a dead letter that the CLI finds, and a made-up order is not charged', async () => {
  const { sellOut, allConfirmed } = await sale(5);
  await shop.redis.xadd(partitionKeys(orderQueue)[0], '*', 'message', '{"orderId":"seven"}');
  await queue.add([{ orderId: 987_654_321 }]);
  await sellOut();
  await allConfirmed();
  await untilQueue({ depth: 0, deadLetters: 1 });
  expect(await stack.run('dead-letters')).toMatch(/orders .*"seven"/);

  const [{ id }] = JSON.parse(await stack.run('dead-letters', 'Replay', '--json'));
  await untilQueue({ depth: 0, deadLetters: 1 });
  expect((await stack.cli('dead-letters', 'drop', id)).stderr).toMatch(/no dead letter/);
  await stack.run('dead-letters', 'drop');
  await untilQueue({ deadLetters: 0 });
});

test('Postgres crashing with transactions open ends no process, and creates no dead letter', async () => {
  const [first, second] = await Promise.all([sale(10), sale(50)]);
  const pids = await stack.servicePids();
  let selling;
  const crashed = shop.database.transaction(async (tx) => {
    await tx.query('LOCK checkout.sales');
    await first.sellOut();
    await shop.untilBlocked();
    await tx.query('SELECT FROM checkout.stock WHERE product_id = $1 FOR UPDATE', [second.id]);
    selling = second.sellOut();
    await stack.signal('postgres', 'SIGQUIT');
    await tx.query('SELECT pg_sleep(30)');
  });
  await expect(crashed).rejects.toThrow(/terminat|ECONNRESET|EPIPE|not queryable/);
  await selling;
  await Promise.all([first.allConfirmed(), second.allConfirmed()]);
  await untilQueue({ depth: 0, deadLetters: 0 });
  expect(await stack.servicePids()).toEqual(pids);
});

// Longer than a worker's idle timeout and several retries. Neither may create a dead letter.
const postgresAwayMs = faultDurationMs({ inCi: 5, inFull: 120 });
test(
  'orders that workers hold while Postgres is unavailable wait, and do not become dead letters',
  async () => {
    const { sellOut, allConfirmed } = await sale(10);
    const pids = await stack.servicePids();
    await stack.signal(WORKER, 'SIGSTOP');
    await sellOut();
    await eventually(async () => expect((await queue.stats()).depth).toBeGreaterThan(0));
    // With its first process frozen it takes no new connection, and this ends those that it has.
    await shop.database.transaction(async (tx) => {
      await stack.signal('postgres', 'SIGSTOP');
      await tx.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE backend_type = 'client backend' AND usename <> current_user`);
    });
    await stack.signal(WORKER, 'SIGCONT');
    await eventually(async () => expect((await queue.stats()).pending).toBeGreaterThan(0));
    await sleep(postgresAwayMs);
    const { pending, deadLetters } = await queue.stats();
    expect([pending > 0, deadLetters]).toEqual([true, 0]);

    await stack.heal();
    await allConfirmed();
    await untilQueue({ depth: 0, deadLetters: 0 });
    expect(await stack.servicePids()).toEqual(pids);
  },
  postgresAwayMs + 90_000,
);

test('a limit holds when checkout is killed and the line is wiped in the middle of an order', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(10)]);
  const drops = new Drops(shop);
  const drop = await drops.set(id);
  await drops.admit(shopper, id);

  await shop.database.transaction(async (tx) => {
    await tx.query('LOCK checkout.orders IN SHARE MODE');
    const reply = tryOrder(shopper, basket(id, 2), 'first');
    await shop.untilBlocked();
    await new WaitingRooms(shop.redis).clear(dropRoom(drop.id));
    await stack.signal('checkout', 'SIGKILL');
    expect((await reply).status).toBe(503);
  });
  expect((await order(shopper, basket(id, 2), 'first')).body.code).toBe('not-admitted');
  await drops.admit(shopper, id);
  const replies = await Promise.all(
    ['first', 'second'].map((key) => order(shopper, basket(id, 2), key)),
  );
  expect(countOutcomes(replies)).toEqual({ 201: 1, 'limit-reached': 1 });
  await shop.untilBooks(id, { available: 8, confirmed: 2 });
  await drops.removeAll();
});

test('orders that a wipe of both clusters has lost are queued again', async () => {
  const { sellOut, allConfirmed } = await sale(50);
  await stack.signal(WORKER, 'SIGSTOP');
  await sellOut();
  // As if all had been delivered, so that only the sweeper can bring them back.
  await shop.database.query('DELETE FROM checkout.outbox');
  for (const cluster of ['cache', 'state']) {
    await onNodes(
      cluster,
      (node) => node.flushall(),
      ({ role }) => role !== 'replica',
    );
  }
  await stack.signal(WORKER, 'SIGCONT');
  await allConfirmed();
});

test('a full cache loses no session or order; a full state cluster takes no new order, and drains', async () => {
  const { shoppers, sellOut, allConfirmed } = await sale(20);
  const [[latecomer], other] = await Promise.all([shop.shoppers(1), shop.product(1)]);
  const cache = connectCluster(stack.access.redisUrls.cache);
  await onNodes('cache', (node) => node.config('SET', 'maxmemory', '8mb'));
  for (let key = 0; key < 400; key++) {
    await eventually(() => cache.setrange(`filler:${key}`, 100_000, 'x'));
  }
  cache.disconnect();
  await onNodes(
    'cache',
    async (node) => expect(await node.info('stats')).toMatch(/evicted_keys:[1-9]/),
    ({ role }) => role === 'primary',
  );

  await shop.database.transaction(async (tx) => {
    await tx.query('LOCK checkout.sales');
    await sellOut();
    await untilRows(`SELECT FROM checkout.outbox WHERE message::text LIKE '%reservedOrderIds%'`, 0);
    await untilRows(
      `SELECT FROM checkout.unsettled JOIN payment.charges ON key = 'order-' || order_id`,
      20,
    );
    await onNodes('state', (node) => node.config('SET', 'maxmemory', 1));
  });
  expect((await tryOrder(latecomer, basket(other), 'key')).status).toBe(503);
  await allConfirmed();
  await untilQueue({ depth: 0 });
  expect(await shop.books(other)).toEqual({ available: 1 });
  for (const shopper of shoppers) {
    expect((await get(shopper, '/api/orders')).items).toMatchObject([{ status: 'confirmed' }]);
  }

  await onNodes('state', (node) => node.config('SET', 'maxmemory', '256mb'));
  expect((await order(latecomer, basket(other), 'key')).status).toBe(201);
  await untilRows('SELECT FROM checkout.outbox', 0);
});

test('accepted orders finish even while no Stream accepts them', async () => {
  const { sellOut, allConfirmed } = await sale(20);
  await onNodes('state', (node) => node.acl('SETUSER', 'default', '-xadd'));
  await sellOut();
  await allConfirmed();
  await onNodes('state', (node) => node.acl('SETUSER', 'default', '+xadd'));
  await untilRows('SELECT FROM checkout.outbox', 0);
});

test('a sale goes on while the order Streams move to the spare shard', async () => {
  const { sellOut, allConfirmed } = await sale(100);
  const move = async (admin) => {
    const spare = (await admin.topology()).find(({ role }) => role === 'spare');
    await moveSlots(admin, partitionKeys(orderQueue).map(keySlot), spare);
  };
  await Promise.all([sellOut(), withCluster(stack.access.controlRedisUrls.state, move)]);
  await allConfirmed();
  await untilQueue({ depth: 0 });
});

test('the audit command fails when the stock does not match the orders', async () => {
  const id = await shop.product(1);
  const shift = (units) =>
    shop.database.query(
      'UPDATE checkout.stock SET available = available + $2 WHERE product_id = $1',
      [id, units],
    );
  await shift(1);
  const { exitCode, stdout } = await stack.cli('audit', '--json');
  await shift(-1);
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    passed: false,
    breaches: [{ rule: 'stock-balances' }],
  });
  expect(await stack.run('audit')).toMatch(/audit passed/);
});

// Last, since it leaves the stack larger.
test('with every service at three replicas, one order has one effect of each kind', async () => {
  const names = SERVICES.filter(({ operator }) => !operator).map(({ name }) => name);
  await stack.run('up', '--scale', ...names.map((name) => `${name}=3`));
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(5)]);
  const everywhere = stack.urlsOf('gateway').map((url) => shopper.at(url));
  const listeners = await Promise.all(
    everywhere.map((each) => eventually(() => EventListener.open(each))),
  );
  expect(listeners).toHaveLength(3);

  const { body } = await order(shopper, basket(id, 2));
  await shop.untilBooks(id, { available: 3, confirmed: 2 });
  await untilEachToldOnce(listeners);
  await untilRanked(id, 2);
  const { id: accountId } = await get(shopper, '/api/auth/me');
  await untilRows(`SELECT FROM payment.charges WHERE account_id = ${accountId}`, 1);
  expect((await get(shopper, '/api/orders')).items).toMatchObject([{ id: body.id }]);
}, 240_000);
