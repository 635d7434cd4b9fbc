import { randomUUID } from 'node:crypto';
import { dropRoom } from '@doorbuster/platform/keys';
import { WaitingRooms } from '@doorbuster/redis-patterns';
import { EventListener, eventually, sharedStack } from '@doorbuster/testing';
import {
  basket,
  countOutcomes,
  get,
  order,
  PRICE,
  Shop,
  withRetries,
} from '../support/shopping.js';
import { Drops, inAnHour } from '../support/drops.js';

const stack = sharedStack();
const shop = new Shop(stack);
const drops = new Drops(shop);

afterEach(async () => {
  await drops.removeAll();
  await shop.settings({});
  await shop.expectCleanAudit();
});
afterAll(() => shop.close());

const codeOf = async (reply) => (await reply).body.code ?? (await reply).status;
const statesOf = async (shoppers, id) =>
  (await Promise.all(shoppers.map((each) => drops.look(each, id)))).map(({ state }) => state);

test('an admin sets a drop up, changes it and deletes it, and bad rules name their fault', async () => {
  const [[shopper], id] = await Promise.all([shop.shoppers(1), shop.product(5)]);
  const path = `/api/admin/products/${id}/drop`;
  const put = (rules, to = path) => withRetries(() => stack.admin().put(to, rules));
  const rules = { opensAt: ' 2999-03-01 10:00+01:00', perAccountLimit: 2 };

  expect(await get(stack.admin(), path)).toMatchObject({ code: 'not-found' });
  expect((await drops.join(shopper, id)).code).toBe('not-found');
  expect((await shopper.put(path, rules)).status).toBe(403);
  expect((await put(rules, '/api/admin/products/2000000000/drop')).status).toBe(404);
  for (const opensAt of ['2999-03-01T10:00:00', '2999-02-30T10:00:00Z', 'tomorrow', 5]) {
    expect((await put({ ...rules, opensAt })).body.detail).toMatch(/opensAt.*with a zone/);
  }
  expect((await put({ ...rules, perAccountLimit: 0 })).body.detail).toContain('perAccountLimit');

  const stored = { opensAt: '2999-03-01T09:00:00.000Z', perAccountLimit: 2 };
  const { body } = await put(rules);
  expect(body).toMatchObject({ ...stored, admitPerSecond: 100, state: 'scheduled', available: 5 });
  await eventually(async () =>
    expect((await get(shopper, `/api/pages/products/${id}`)).drop).toEqual(stored),
  );
  expect((await drops.look(shopper, id)).code).toBe('not-found');
  expect(await drops.join(shopper, id)).toEqual({
    state: 'waiting',
    retryAfterMs: expect.any(Number),
  });
  expect((await put({ ...rules, perAccountLimit: 3 })).body.id).toBe(body.id);
  expect((await drops.look(shopper, id)).state).toBe('waiting');

  expect((await withRetries(() => stack.admin().send('DELETE', path))).status).toBe(204);
  expect(await codeOf(order(shopper, basket(id, 5)))).toBe(201);
});

test('nobody buys before the opening or without admission, but a known key gets its order', async () => {
  const [[early, other], id] = await Promise.all([shop.shoppers(2), shop.product(10)]);
  const key = randomUUID();
  const placed = await order(early, basket(id), key);

  await drops.set(id, { opensAt: inAnHour() });
  await drops.join(other, id);
  expect(await codeOf(order(other, basket(id)))).toBe('not-open');
  expect((await order(early, basket(id), key)).body.id).toBe(placed.body.id);

  await drops.set(id);
  expect(await codeOf(order(early, basket(id)))).toBe('not-admitted');
  expect((await order(early, basket(id), key)).body.id).toBe(placed.body.id);
  await drops.admit(early, id);
  // The order from before the drop counts too.
  expect((await order(early, basket(id, 2))).body).toMatchObject({ unitsLeft: 1 });

  // Postponing an open drop starts a new line, so that everyone is in the new draw.
  const { id: openId } = await drops.read(id);
  expect((await drops.set(id, { opensAt: inAnHour() })).id).not.toBe(openId);
});

test('no account passes its limit by parallel orders, split lines or a cart', async () => {
  const [[racer, splitter, carter], id] = await Promise.all([shop.shoppers(3), shop.product(100)]);
  await drops.set(id);
  await Promise.all([racer, splitter, carter].map((shopper) => drops.admit(shopper, id)));

  const gateways = stack.urlsOf('gateway');
  const race = Array.from({ length: 12 }, (_, n) => racer.at(gateways[n % 2]));
  const replies = await shop.withoutLocks([racer], () =>
    Promise.all(race.map((tab) => order(tab, basket(id, 2)))),
  );
  expect(countOutcomes(replies)).toEqual({ 201: 1, 'limit-reached': 11 });

  const one = { productId: id, quantity: 1, priceCents: PRICE };
  expect(await codeOf(order(splitter, { items: [one, one, one] }))).toBe('limit-reached');
  expect(await codeOf(order(splitter, { items: [one, one] }))).toBe(201);

  const cart = await withRetries(() => carter.put(`/api/cart/items/${id}`, { quantity: 2 }));
  expect(await codeOf(order(carter, basket(id)))).toBe(201);
  expect(await codeOf(order(carter, { cartRevision: cart.body.revision }))).toBe('limit-reached');
  await shop.untilBooks(id, { available: 95, confirmed: 5 });
});

test('a declined order gives its allowance back, and the loss of the line does not', async () => {
  const [[shopper, next], id] = await Promise.all([shop.shoppers(2), shop.product(10)]);
  const drop = await drops.set(id);
  await drops.admit(shopper, id);
  await shop.settings({ paymentDeclinePercent: '100' });
  expect(await codeOf(order(shopper, basket(id, 2)))).toBe(201);
  await shop.untilBooks(id, { available: 10, declined: 2 });
  await shop.settings({ dropTurnSeconds: '3600' });
  expect(await codeOf(order(shopper, basket(id, 2)))).toBe(201);

  const { epoch } = await drops.read(id);
  await new WaitingRooms(shop.redis).clear(dropRoom(drop.id));
  await eventually(async () => expect((await drops.read(id)).epoch).not.toBe(epoch));
  expect((await drops.look(shopper, id)).code).toBe('not-found');
  await shop.setStock(id, 2);
  await drops.admit(shopper, id);
  await drops.join(next, id);
  expect(await codeOf(order(shopper, basket(id)))).toBe('limit-reached');
  // The stock that was kept for that account is free again.
  await drops.admit(next, id);
});

test('only as many are admitted as the stock can satisfy, and the rest learn of the sell-out', async () => {
  const [shoppers, id] = await Promise.all([shop.shoppers(6), shop.product(5)]);
  await shop.settings({ dropTurnSeconds: '3600' });
  const drop = await drops.set(id);
  for (const shopper of shoppers) await drops.join(shopper, id);
  const page = await EventListener.open(shoppers[5], `?product=${id}&include=drop&exclude=orders`);
  const expectStates = (...admitted) =>
    eventually(async () =>
      expect(await statesOf(shoppers.slice(-admitted.length), id)).toEqual(admitted),
    );
  const expectShared = (figures) =>
    eventually(() => expect(page.heard('drop').at(-1)).toMatchObject(figures));

  await expectStates('admitted', 'admitted', 'waiting', 'waiting', 'waiting', 'waiting');
  expect(await drops.look(shoppers[5], id)).toMatchObject({ position: 4, ticket: 6 });
  await expectShared({ state: 'open', admitted: 2, waiting: 4 });
  expect(page.heard('clock')).toEqual([{ nowMs: expect.any(Number) }]);

  // An unused turn goes to the next shopper, and its owner can only join at the back.
  const { id: accountId } = await get(shoppers[0], '/api/auth/me');
  await new WaitingRooms(shop.redis).endTurn(dropRoom(drop.id), accountId);
  await expectStates('expired', 'admitted', 'admitted', 'waiting', 'waiting', 'waiting');
  expect(await codeOf(order(shoppers[0], basket(id)))).toBe('not-admitted');
  expect(await drops.join(shoppers[0], id)).toMatchObject({ position: 4, ticket: 7 });

  for (const shopper of shoppers.slice(1, 3))
    expect(await codeOf(order(shopper, basket(id, 2)))).toBe(201);
  await expectStates('admitted', 'waiting', 'waiting');
  expect(await codeOf(order(shoppers[3], basket(id)))).toBe(201);
  await expectShared({ state: 'sold-out', available: 0, admitted: 4 });
  await expectStates('sold-out', 'sold-out');

  // The line is still there if stock comes back.
  await shop.setStock(id, 2);
  await expectStates('admitted', 'waiting');
  page.close();

  // It is freed if the drop stays sold out.
  await shop.setStock(id, 0);
  await shop.settings({ dropTurnSeconds: '1' });
  const keysLeft = () =>
    shop.redis.nodes('master').map((node) => node.keys(`*}:*${dropRoom(drop.id)}`));
  await eventually(async () => expect((await Promise.all(keysLeft())).flat()).toEqual([]));
});
