import { setTimeout as sleep } from 'node:timers/promises';
import { checkoutLockKey } from '@doorbuster/platform/keys';
import { eventually, sharedStack } from '@doorbuster/testing';
import {
  basket,
  get,
  order,
  withRetries,
  PRICE,
  Shop,
  countOutcomes,
  tryOrder,
} from '../support/shopping.js';

const stack = sharedStack();
const shop = new Shop(stack);
const UNKNOWN = 2_000_000_000;

afterEach(async () => {
  await shop.settings({});
  await shop.expectCleanAudit();
});
afterAll(() => shop.close());

const put = (shopper, id, quantity) =>
  withRetries(() => shopper.put(`/api/cart/items/${id}`, { quantity }));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

test('a cart is bought once, at the prices it showed, and is then empty', async () => {
  const [[shopper], lamp, gift] = await Promise.all([
    shop.shoppers(1),
    shop.product(5),
    shop.product(5, 0),
  ]);
  const empty = await get(shopper, '/api/cart');
  expect((await order(shopper, { cartRevision: empty.revision })).body.detail).toBe(
    'The cart is empty',
  );

  await put(shopper, 1, 1);
  await put(shopper, gift, 1);
  const stale = (await put(shopper, lamp, 2)).body;
  const cart = (await put(shopper, 1, 0)).body;
  expect(cart.items).toHaveLength(2);
  expect(await get(shopper, '/api/cart')).toEqual(cart);
  expect((await order(shopper, { cartRevision: stale.revision })).body.code).toBe('cart-changed');

  const placed = await order(shopper, { cartRevision: cart.revision }, 'key');
  expect(placed).toMatchObject({ status: 201, body: { totalCents: 2 * PRICE } });
  expect((await order(shopper, { cartRevision: cart.revision }, 'key')).body.id).toBe(
    placed.body.id,
  );
  expect((await get(shopper, '/api/cart')).items).toEqual([]);
  await eventually(async () => {
    expect(await get(shopper, placed.headers.get('location'))).toMatchObject({
      status: 'confirmed',
      items: cart.items,
    });
    expect(await get(stack.client(), `/api/products/${lamp}/stock`)).toEqual({ available: 3 });
  });
});

test('a generated product has stock before its first order, and a new one has none', async () => {
  const [shopper] = await shop.shoppers(1);
  const { available } = await get(shopper, '/api/products/77/stock');
  const { priceCents } = await get(shopper, '/api/products/77');
  await order(shopper, { items: [{ productId: 77, quantity: 1, priceCents }] });
  expect(await shop.books(77)).toMatchObject({ available: available - 1 });

  const { body } = await withRetries(() =>
    stack.admin().post('/api/admin/products', { name: 'New', priceCents: PRICE }),
  );
  expect(await get(shopper, `/api/products/${body.id}/stock`)).toEqual({ available: 0 });
  expect((await order(shopper, basket(body.id))).body.code).toBe('sold-out');
});

test('a known key gets its order even when it is sold out and the price has changed', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(3)]);
  const first = await order(
    shopper,
    { items: [...basket(id).items, ...basket(id, 2).items] },
    'key',
  );
  expect(first.body.totalCents).toBe(3 * PRICE);
  expect((await order(shopper, basket(id))).body).toMatchObject({ status: 409, code: 'sold-out' });

  await withRetries(() => stack.admin().patch(`/api/admin/products/${id}`, { priceCents: 300 }));
  expect((await order(shopper, basket(id))).body).toMatchObject({
    code: 'price-changed',
    items: [{ productId: id, priceCents: 300 }],
  });
  expect(await order(shopper, basket(id, 3), 'key')).toMatchObject({
    status: 201,
    body: { id: first.body.id },
  });
  expect((await order(shopper, basket(id, 2), 'key')).status).toBe(422);
});

test('200 buyers of 10 units get 10, with their locks deleted throughout', async () => {
  const [shoppers, id] = await Promise.all([shop.shoppers(200), shop.product(10)]);
  const replies = await shop.withoutLocks(shoppers, () =>
    Promise.all(shoppers.map((shopper) => order(shopper, basket(id)))),
  );
  expect(countOutcomes(replies)).toEqual({ 201: 10, 'sold-out': 190 });
  await shop.untilBooks(id, { available: 0, confirmed: 10 });
});

test('20 orders at once with one key are one order, and another shopper gets their own', async () => {
  const [[shopper, other], id] = await Promise.all([shop.shoppers(2), shop.product(50)]);
  const replies = await shop.withoutLocks([shopper], () =>
    Promise.all(Array.from({ length: 20 }, () => order(shopper, basket(id), 'key'))),
  );
  expect(countOutcomes(replies)).toEqual({ 201: 20 });
  expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
  expect((await order(other, basket(id), 'key')).body.id).not.toBe(replies[0].body.id);
  await shop.untilBooks(id, { available: 48, confirmed: 2 });
});

test('20 orders at once for one cart, each with its own key, are one order', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(50)]);
  const { revision } = (await put(shopper, id, 1)).body;
  const replies = await shop.withoutLocks([shopper], () =>
    Promise.all(Array.from({ length: 20 }, () => order(shopper, { cartRevision: revision }))),
  );
  expect(countOutcomes(replies)).toEqual({ 201: 1, 'cart-changed': 19 });
  await shop.untilBooks(id, { available: 49, confirmed: 1 });
});

test("a shopper's lock refuses a new order, but not the retry of an old one", async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(5)]);
  await order(shopper, basket(id), 'key');
  await shop.redis.set(checkoutLockKey((await get(shopper, '/api/auth/me')).id), 'held', 'EX', 90);
  await eventually(async () =>
    expect((await tryOrder(shopper, basket(id))).body.code).toBe('checkout-in-progress'),
  );
  expect((await order(shopper, basket(id), 'key')).status).toBe(201);
  await shop.untilBooks(id, { available: 4, confirmed: 1 });
});

test('a key in quotes is the same key', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(5)]);
  const { body } = await order(shopper, basket(id), '"abc"');
  expect(await order(shopper, basket(id), 'abc')).toMatchObject({
    status: 201,
    body: { id: body.id },
  });
});

test('an order that loses its key to another replica at the last moment is told so', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(5)]);
  const account = await get(shopper, '/api/auth/me');
  const { reply } = await shop.database.transaction(async (tx) => {
    await tx.query(
      `WITH rival AS (
         INSERT INTO checkout.orders (account_id, idempotency_key, status, total_cents, product_ids, quantities, prices_cents)
         VALUES ($1, 'key', 'declined', 0, '{1}', '{1}', '{0}') RETURNING id)
       INSERT INTO payment.charges SELECT 'order-' || id, $1, 0, 'declined' FROM rival`,
      [account.id],
    );
    const reply = tryOrder(shopper, basket(id), 'key');
    await shop.untilBlocked();
    return { reply };
  });
  expect((await reply).status).toBe(422);
  expect(await shop.books(id)).toEqual({ available: 5 });
});

test('a declined order returns its stock', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(2)]);
  await shop.settings({ paymentDeclinePercent: 100 });
  const { body } = await order(shopper, basket(id, 2));
  await shop.untilBooks(id, { available: 2, declined: 2 });
  expect((await get(shopper, `/api/orders/${body.id}`)).status).toBe('declined');
});

test('a slow charge does not finish sooner when the worker retries', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(1)]);
  await shop.settings({ paymentDelayMs: 60_000 });
  await order(shopper, basket(id));
  await sleep(3000); // A worker waits for two seconds.
  expect(await shop.books(id)).toEqual({ available: 0, reserved: 1 });
  await shop.settings({});
  await shop.untilBooks(id, { available: 0, confirmed: 1 });
});

test('the audit passes after overlapping baskets, declines and an admin who sets stock', async () => {
  const shoppers = await shop.shoppers(60);
  const ids = await Promise.all([40, 40, 40].map((units) => shop.product(units)));
  await shop.settings({ paymentDeclinePercent: 40, paymentDelayMs: 30 });
  const replies = await Promise.all(
    shoppers.map(async (shopper, index) => {
      if (index % 10 === 0) await shop.setStock(ids[index % 3], 30);
      return order(shopper, { items: [index, index + 1].flatMap((n) => basket(ids[n % 3]).items) });
    }),
  );
  expect(countOutcomes(replies)[201] + (countOutcomes(replies)['sold-out'] ?? 0)).toBe(60);
});

test.each([
  ['on', true],
  ['off', false],
])('with groupCommit %s, orders sharing a transaction is %p', async (groupCommit, shared) => {
  const [shoppers, id] = await Promise.all([shop.shoppers(40), shop.product(40)]);
  await shop.settings({ groupCommit });
  const read = async (part) => sum(await shop.metric('checkout', `checkout_batch_orders_${part}`));
  const [ordersBefore, batchesBefore] = [await read('sum'), await read('count')];
  await Promise.all(shoppers.map((shopper) => order(shopper, basket(id))));
  expect((await read('count')) - batchesBefore < (await read('sum')) - ordersBefore).toBe(shared);
  await shop.untilBooks(id, { available: 0, confirmed: 40 });
});

test('shoppers see only their own cart and orders, newest first, in pages', async () => {
  const [[shopper, other], id] = await Promise.all([shop.shoppers(2), shop.product(9)]);
  const ids = [];
  while (ids.length < 4) ids.unshift((await order(shopper, basket(id))).body.id);
  const first = await get(shopper, '/api/orders?limit=2');
  const second = await get(shopper, `/api/orders?limit=2&cursor=${first.nextCursor}`);
  expect([...first.items, ...second.items].map((each) => each.id)).toEqual(ids);
  expect(second.nextCursor).toBeNull();

  const { revision } = (await put(shopper, id, 1)).body;
  expect((await get(other, '/api/cart')).items).toEqual([]);
  expect((await order(other, { cartRevision: revision })).body.code).toBe('cart-changed');
  expect((await get(other, `/api/orders/${ids[0]}`)).status).toBe(404);
  expect((await get(other, `/api/orders?cursor=${ids[0]}`)).items).toEqual([]);
  for (const path of ['/api/cart', '/api/orders', `/api/orders/${ids[0]}`]) {
    expect((await get(stack.client(), path)).status).toBe(401);
  }
  expect(
    (await withRetries(() => shopper.put(`/api/admin/products/${id}/stock`, { available: 1 })))
      .status,
  ).toBe(403);
});

test('bad input gets a 4xx that names the cause, and changes nothing', async () => {
  const [[shopper], id, dear] = await Promise.all([
    shop.shoppers(1),
    shop.product(5),
    shop.product(1e12, 1e9),
  ]);
  const lines = (count, line) => ({ items: Array(count).fill(line) });
  const cases = [
    ...[0, -1, 1.5, '1', null, 1_000_001].map((quantity) => [
      () => order(shopper, basket(id, quantity)),
      400,
      /items.0.quantity.*1000000/,
    ]),
    ...[-1, 0.5, 1_000_001].map((quantity) => [() => put(shopper, id, quantity), 400, /quantity/]),
    [() => order(shopper, { items: [] }), 400, /items: must not be empty/],
    [() => order(shopper, {}), 400, /either items or cartRevision/],
    [
      () => order(shopper, { ...basket(id), cartRevision: 'r' }),
      400,
      /either items or cartRevision/,
    ],
    [() => order(shopper, { cartRevision: 'a\0b' }), 400, /NUL/],
    [() => order(shopper, lines(2001, basket(id).items[0])), 400, /at most 2000 lines/],
    [
      () => order(shopper, lines(10, { productId: dear, quantity: 1e6, priceCents: 1e9 })),
      400,
      /total must be at most/,
    ],
    [
      () => order(shopper, { items: [...basket(id).items, ...basket(UNKNOWN).items] }),
      404,
      /no product/,
    ],
    [() => order(shopper, basket(id), 'k'.repeat(256)), 400, /Idempotency-Key.*255/],
    [() => withRetries(() => shopper.post('/api/orders', basket(id))), 400, /Idempotency-Key/],
    [() => put(shopper, UNKNOWN, 1), 404, /no product/],
    [() => withRetries(() => shopper.get(`/api/products/${UNKNOWN}/stock`)), 404, /no product/],
    [() => withRetries(() => shopper.get('/api/orders/1e3')), 400, /id/],
    [() => shop.setStock(id, -1), 400, /available/],
    [() => shop.setStock(UNKNOWN, 1), 404, /no product/],
  ];
  for (const [send, status, detail] of cases) {
    expect((await send()).body).toMatchObject({ status, detail: expect.stringMatching(detail) });
  }
  expect(await shop.books(id)).toEqual({ available: 5 });
  expect((await get(shopper, '/api/orders')).items).toEqual([]);
  expect((await get(shopper, '/api/cart')).items).toEqual([]);
});
