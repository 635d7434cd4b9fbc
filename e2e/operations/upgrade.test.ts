// Shops that released versions stored, opened by today's `up`. The tests of one shop run in order.
import { EventListener, eventually, TestStack } from '@doorbuster/testing';
import { RELEASES, restore } from '../releases/restore.js';
import { get, order, withRetries } from '../support/shopping.js';

/** As if the client had sent it in quotes. `accepts no order twice` then retries it. */
const QUOTE_A_KEY = `UPDATE checkout.orders SET idempotency_key = '"' || idempotency_key || '"'
  WHERE id = (SELECT min(id) FROM checkout.orders)`;

describe.each(RELEASES)('a shop stored by %s', (release) => {
  let stack, known, shopper, productId;
  const as = (token) => stack.client().as(token);

  beforeAll(async () => {
    stack = TestStack.create();
    known = await restore(release, stack.home, QUOTE_A_KEY);
    await stack.run('up');
    [shopper, productId] = [as(known.shopper.token), known.product.id];
  }, 300_000);
  afterAll(() => stack.stop());

  test('keeps its sessions, passwords and roles', async () => {
    expect(await get(shopper, '/api/auth/me')).toMatchObject(known.account);
    expect(await get(as(known.signedOutToken), '/api/auth/me')).toMatchObject({ status: 401 });
    const login = await withRetries(() =>
      stack.client().post('/api/auth/login', known.manager.credentials),
    );
    for (const token of [known.manager.token, login.body.token]) {
      expect(await get(as(token), '/api/auth/me')).toMatchObject({ role: 'admin' });
    }
  });

  test('keeps its secrets, settings and saved runs', async () => {
    expect(stack.access.adminToken).toBe('not-a-secret-adminToken');
    expect(await stack.run('settings')).toMatch(/browseLimit +7,?777/);
    expect(JSON.parse(await stack.run('lab', 'runs', '--json'))).toMatchObject([known.run]);
    expect(await stack.run('lab', 'compare', known.run.label, known.run.id)).toMatch(/lease/i);
  });

  test('finishes the orders that were in flight, with the stock that they held', async () => {
    const settled = known.history.map((each) =>
      each.status === 'reserved' ? { ...each, status: 'confirmed' } : each,
    );
    expect(settled).not.toEqual(known.history);
    await eventually(
      async () => expect((await get(shopper, '/api/orders')).items).toMatchObject(settled),
      { timeoutMs: 60_000 },
    );
    expect(await get(shopper, `/api/products/${productId}/stock`)).toEqual({ available: 87 });
  });

  test('tells a listener of the orders that it missed, before and after the upgrade', async () => {
    const listener = await eventually(() => EventListener.open(shopper, '', known.lastEventId));
    const heard = () => listener.heard('order').map(({ id }) => id);
    const all = Object.values(known.orders).map(({ id }) => id);
    await eventually(() => expect(heard().sort()).toEqual(all)).finally(() => listener.close());
  });

  test('keeps its rankings, and adds to them', async () => {
    await eventually(async () => {
      const { items } = await get(shopper, '/api/rankings/bestsellers');
      expect(items).toEqual([{ productId, score: 13 }]);
    });
    const counts = await get(shopper, `/api/rankings/products/${productId}`);
    expect(counts).toMatchObject({ uniqueVisitors: 1, unitsSold: 13 });
    expect(counts.views).toBeGreaterThan(0);
  });

  test('keeps its products, and finds them', async () => {
    expect(await get(shopper, `/api/products/${productId}`)).toMatchObject(known.product);
    const found = await get(shopper, '/api/products?q=cafe&category=decor');
    expect(found.items).toMatchObject([known.product]);
  });

  test('accepts no order twice', async () => {
    for (const { id, key, body } of Object.values(known.orders)) {
      expect((await order(shopper, body, key)).body).toMatchObject({ id });
    }
    await order(shopper, known.orders.confirmed.body);
    expect((await get(shopper, '/api/orders')).items).toHaveLength(known.history.length);
  });

  test('keeps a cart at the prices that were seen, and sells it', async () => {
    expect(await get(shopper, '/api/cart')).toMatchObject(known.cart);
    const refused = await order(shopper, { cartRevision: known.cart.revision });
    expect(refused.body.code).toBe('price-changed');

    const cart = await withRetries(() => shopper.put('/api/cart/items/1', { quantity: 0 }));
    expect(await order(shopper, { cartRevision: cart.body.revision })).toMatchObject({
      status: 201,
      body: { totalCents: 16 * known.product.priceCents },
    });
    await stack.run('audit');
  });
});
