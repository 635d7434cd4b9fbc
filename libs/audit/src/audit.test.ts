import { pathToFileURL } from 'node:url';
import { preparePostgres, roleUrl } from '@doorbuster/platform/admin';
import {
  bestsellersBoard,
  bestsellersBoardOf,
  dayOf,
  unitsSoldKey,
} from '@doorbuster/platform/keys';
import { connectCluster, Leaderboard } from '@doorbuster/redis-patterns';
import { migrate, withConnection } from '@doorbuster/service-kit/postgres';
import { eventually, startCluster, startPostgres } from '@doorbuster/testing';
import { audit } from './audit.js';

const SECRET = 'a secret for the test';
let postgres;
const urlOf = (role) => roleUrl(postgres.adminUrl, role, SECRET);
const as = (role, sql) => withConnection(urlOf(role), (client) => client.query(sql));

beforeAll(async () => {
  postgres = await startPostgres();
  await preparePostgres(postgres.adminUrl, SECRET);
  for (const role of ['checkout', 'payment']) {
    const folder = pathToFileURL(`apps/${role}/migrations`);
    await withConnection(urlOf(role), (client) => migrate(client, role, folder));
  }
  // The audit must not rely on the constraints, and they would reject the wrong data that these
  // tests write.
  await as(
    'checkout',
    `DROP INDEX one_order_a_key, one_order_a_cart; ALTER TABLE stock DROP CONSTRAINT stock_available_check`,
  );
});
afterAll(() => postgres.stop());

/** Orders 1 and 2 are confirmed, and order 3 is declined. */
beforeEach(async () => {
  await as(
    'checkout',
    `TRUNCATE stock, orders, unsettled, held_orders, sales, drops RESTART IDENTITY;
     INSERT INTO stock VALUES (1, 7, 10), (2, 0, 1);
     INSERT INTO sales VALUES (1, 3, now(), 3), (2, 1, now(), 1);
     INSERT INTO orders (account_id, idempotency_key, cart_revision, status, total_cents, product_ids, quantities, prices_cents)
     VALUES (7, 'a', 'r', 'confirmed', 250, '{1,2}', '{2,1}', '{100,50}'),
            (7, 'b', NULL, 'confirmed', 100, '{1}', '{1}', '{100}'),
            (8, 'a', 'r', 'declined', 500, '{1}', '{5}', '{100}')`,
  );
  await as(
    'payment',
    `TRUNCATE charges;
     INSERT INTO charges VALUES ('order-1', 7, 250, 'approved'), ('order-2', 7, 100, 'approved'), ('order-3', 8, 500, 'declined')`,
  );
});

const RESERVE_AGAIN = `UPDATE orders SET status = 'reserved' WHERE id = 3; UPDATE stock SET available = 2 WHERE product_id = 1`;

test('correct data passes, and the audit role cannot change it', async () => {
  const orders = { reserved: 0, confirmed: 2, declined: 1 };
  expect(await audit(urlOf('audit'))).toEqual({ passed: true, breaches: [], orders });
  await expect(as('audit', 'DELETE FROM checkout.orders')).rejects.toThrow(/permission denied/);
});

// prettier-ignore
test.each([
  ['oversold stock', 'stock-balances', 'checkout', 'UPDATE stock SET available = -1, supplied = 0 WHERE product_id = 2'],
  ['units that were not taken', 'stock-balances', 'checkout', 'UPDATE stock SET available = 8 WHERE product_id = 1'],
  ['units that were not returned', 'stock-balances', 'checkout', 'UPDATE stock SET available = 2 WHERE product_id = 1'],
  ['a sale without stock', 'stock-balances', 'checkout', 'DELETE FROM stock WHERE product_id = 2'],
  ['a sale counted twice', 'sales-add-up', 'checkout', 'UPDATE sales SET units = 2 WHERE product_id = 2'],
  ['a sale not counted', 'sales-add-up', 'checkout', 'DELETE FROM sales WHERE product_id = 2'],
  ['a stuck order', 'orders-finish', 'checkout', `${RESERVE_AGAIN}; INSERT INTO unsettled VALUES (3)`],
  ['a held order', 'no-order-is-held', 'checkout', `${RESERVE_AGAIN}; INSERT INTO held_orders VALUES (3, 'order-3', 'Refused')`],
  ['a forgotten order', 'backlog-is-complete', 'checkout', RESERVE_AGAIN],
  ['a final order in the backlog', 'backlog-is-complete', 'checkout', 'INSERT INTO unsettled VALUES (1)'],
  ['two orders for a key', 'one-order-a-key', 'checkout', `UPDATE orders SET idempotency_key = 'a'`],
  ['two orders for a cart', 'one-order-a-cart', 'checkout', `UPDATE orders SET cart_revision = 'r'`],
  ['a wrong total', 'total-matches-lines', 'checkout', `UPDATE orders SET prices_cents = '{99}' WHERE id = 2`],
  ['goods without money', 'status-matches-charge', 'payment', `DELETE FROM charges WHERE key = 'order-1'`],
  ['money without goods', 'status-matches-charge', 'payment', `UPDATE charges SET outcome = 'approved'`],
  ['a second charge', 'charge-matches-order', 'payment', `INSERT INTO charges VALUES ('order-1-retry', 7, 250, 'approved')`],
  ['a wrong amount', 'charge-matches-order', 'payment', `UPDATE charges SET amount_cents = 251 WHERE key = 'order-1'`],
  ['a wrong payer', 'charge-matches-order', 'payment', `UPDATE charges SET account_id = 8 WHERE key = 'order-1'`],
])('it finds %s', async (_what, broken, role, sql) => {
  await as(role, sql);
  const { passed, breaches } = await audit(urlOf('audit'), { timeoutMs: 0 });
  expect(passed).toBe(false);
  expect(breaches.map(({ rule }) => rule)).toEqual([broken]);
});

test("after an operator's decision, another's charge under the old key is no breach, but a second charge is", async () => {
  await as(
    'checkout',
    `INSERT INTO held_orders VALUES (1, 'order-1', '', now(), 'charge'), (3, 'order-3', '', now(), 'decline')`,
  );
  await as(
    'payment',
    `UPDATE charges SET amount_cents = 1, outcome = 'approved' WHERE key <> 'order-2';
     INSERT INTO charges VALUES ('order-1-2', 7, 250, 'approved')`,
  );
  expect((await audit(urlOf('audit'))).breaches).toEqual([]);

  await as('payment', `UPDATE charges SET amount_cents = 250 WHERE key = 'order-1'`);
  expect((await audit(urlOf('audit'))).breaches).toMatchObject([{ rule: 'charge-matches-order' }]);
});

describe('a drop', () => {
  // Of product 1, account 7 bought 2 units at 10:00 and 1 at 11:00. Account 8 was declined 5 at 12:00.
  async function breachesWith(setAt, opensAt, limit) {
    await as(
      'checkout',
      `UPDATE orders SET placed_at = '2020-01-01 09:00Z'::timestamptz + id * interval '1 hour';
       INSERT INTO drops (product_id, rules_set_at, opens_at, per_account_limit, admit_per_second)
       VALUES (1, '2020-01-01 ${setAt}Z', '2020-01-01 ${opensAt}Z', ${limit}, 1)`,
    );
    return (await audit(urlOf('audit'))).breaches.map(({ rule }) => rule);
  }

  // prettier-ignore
  test.each([
    ['allows the whole limit, from the moment of the opening', '09:00', '10:00', 3, []],
    ['allows what was bought before the limit was lowered', '11:30', '10:00', 1, []],
    ['allows what was bought before the opening was moved', '12:30', '13:00', 3, []],
    ['finds two orders that pass the limit together', '09:00', '10:00', 2, ['drop-limit-holds']],
    ['finds an order that adds to one from before the drop', '10:30', '10:30', 2, ['drop-limit-holds']],
    ['finds an early order', '09:00', '10:01', 3, ['drop-opens-on-time']],
    ['finds an early order that was declined', '11:30', '13:00', 3, ['drop-opens-on-time']],
  ])('the audit %s', async (_what, setAt, opensAt, limit, broken) => {
    expect(await breachesWith(setAt, opensAt, limit)).toEqual(broken);
  });

  test('needs no table in a database that has not been migrated', async () => {
    await as('checkout', 'ALTER TABLE drops RENAME TO hidden');
    const report = audit(urlOf('audit'));
    await report.finally(() => as('checkout', 'ALTER TABLE hidden RENAME TO drops'));
    expect(await report).toMatchObject({ passed: true });
  });
});

test('it waits for an order that is in flight', async () => {
  await as('checkout', `${RESERVE_AGAIN}; INSERT INTO unsettled VALUES (3)`);
  const report = audit(urlOf('audit'), { timeoutMs: 60_000 });
  await eventually(async () => {
    const polling = await as(
      'audit',
      `SELECT FROM pg_stat_activity WHERE query LIKE 'SELECT order_id%'`,
    );
    expect(polling.rowCount).toBe(1);
  });
  await as(
    'checkout',
    `DELETE FROM unsettled; UPDATE orders SET status = 'declined' WHERE id = 3; UPDATE stock SET available = 7 WHERE product_id = 1`,
  );
  expect(await report).toMatchObject({ passed: true });
});

test('it lists some breaches of a rule, and counts the rest', async () => {
  await as('checkout', 'INSERT INTO stock SELECT id, 1, 0 FROM generate_series(3, 52) AS id');
  const { breaches } = await audit(urlOf('audit'));
  expect(breaches).toHaveLength(21);
  expect(breaches.at(-1).detail).toBe('and 30 more');
});

describe('the rankings', () => {
  let cluster, state;
  beforeAll(async () => {
    cluster = await startCluster();
    state = connectCluster(cluster.urls, { redisOptions: { commandTimeout: 30_000 } });
    await eventually(() => state.ping());
  });
  afterAll(async () => {
    state.disconnect();
    await cluster.stop();
  });
  beforeEach(async () => {
    await Promise.all(state.nodes('master').map((node) => node.flushall()));
    // So that midnight cannot come between writing the data and the audit.
    jest.spyOn(Date, 'now').mockReturnValue(Date.UTC(2100, 0, 1, 12));
    await as('checkout', `UPDATE sales SET day = '2100-01-01'`);
  });
  afterEach(() => jest.restoreAllMocks());

  const RIGHT = { 1: 3, 2: 1 };
  async function store({ sold = RIGHT, allTime = RIGHT, today = RIGHT }) {
    const standings = (totals) =>
      Object.entries(totals).map(([member, score]) => ({ member, score }));
    for (const [id, units] of Object.entries(sold)) await state.zadd(unitsSoldKey(id), units, id);
    await new Leaderboard(state, bestsellersBoard).raise(standings(allTime));
    await new Leaderboard(state, bestsellersBoardOf(dayOf(Date.now()))).raise(standings(today));
  }

  test('may catch up while the audit waits', async () => {
    const reads = jest.spyOn(state, 'zmscore');
    const report = audit(urlOf('audit'), { state, timeoutMs: 60_000 });
    await eventually(() => expect(reads).toHaveBeenCalled());
    await store({});
    expect(await report).toMatchObject({ passed: true });
  });

  test('must not stay behind, run ahead, or show what was never sold', async () => {
    await store({ sold: { 1: 2, 2: 1 }, allTime: { 1: 4 }, today: { ...RIGHT, 9: 1 } });
    const { breaches } = await audit(urlOf('audit'), { state, timeoutMs: 0 });
    expect(breaches.map(({ detail }) => detail)).toEqual([
      'Product 1: 3 units sold, but 2 in its own figures',
      'Product 2: 1 units sold, but 0 in the bestsellers',
      'Product 1: 3 units sold, but 4 in the bestsellers',
      "Product 9: 0 units sold, but 1 in today's bestsellers",
    ]);
  });
});
