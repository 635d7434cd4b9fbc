import { eventually } from '@doorbuster/testing';
import { Drops, inAnHour } from '../support/drops.js';
import { basket, order, Shop } from '../support/shopping.js';
import { startRecordingProxy } from './recording-proxy.js';
import {
  button,
  cookieOf,
  openCartPage,
  openTab,
  press,
  refuse,
  see,
  signUp,
  stack,
  visit,
} from './storefront-steps.js';

const shop = new Shop(stack);
const drops = new Drops(shop);
afterEach(() => Promise.all([drops.removeAll(), shop.settings({})]));
afterAll(() => shop.close());

async function openAsShopper(path, options) {
  const [token] = (await stack.admin().post('/api/admin/shoppers', { count: 1 })).body.tokens;
  const page = await visit(path, { storageState: cookieOf(token), ...options });
  return { page, shopper: stack.client().as(token) };
}

const seePlace = (page, place) =>
  page.locator('.big-figure', { hasText: new RegExp(`Your place ${place}$`) }).waitFor();

test('two shoppers go from the countdown to a confirmed order, and to sold out', async () => {
  const id = await shop.product(2);
  await drops.set(id, { opensAt: inAnHour() });
  await untilPageHasDrop(id);
  const { page: ann } = await openAsShopper(`/products/${id}`);
  await button(ann, 'Join the line').press('Enter');
  await see(ann, 'You are in the draw');

  // Bob is signed out, and his phone's clock is five hours ahead.
  const bob = await visit('/api/categories', { viewport: { width: 390, height: 800 } });
  await bob.clock.setSystemTime(Date.now() + 5 * 3_600_000);
  await bob.goto(`/products/${id}`);
  await bob
    .getByRole('timer')
    .getByText(/^5\d:\d\d$/)
    .waitFor();
  await press(bob, 'Sign in to join');
  await signUp(bob);
  await press(bob, 'Join the line');
  await see(bob, 'You are in the draw');

  await drops.set(id);
  const [winner, other] = await eventually(async () => {
    const titles = await Promise.all([ann.title(), bob.title()]);
    expect(titles.toSorted()).toEqual([
      'Place 1 · Lamp · Doorbuster',
      'Your turn! · Lamp · Doorbuster',
    ]);
    return titles[0].startsWith('Your turn') ? [ann, bob] : [bob, ann];
  });

  // The shop takes the order, but its reply is lost.
  await winner.route('**/api/orders', async (route) => {
    if (route.request().method() !== 'POST') return route.fallback();
    await route.fetch();
    await refuse(route, 503, 'unavailable', 'No reply');
    await winner.unrouteAll();
  });
  await press(winner, 'One more');
  expect(await button(winner, 'One more').isDisabled()).toBe(true);
  await button(winner, 'Buy now for $5.00').dblclick();
  await see(winner, 'is confirmed. It is paid for');
  await see(winner, 'You have ordered your share');
  await see(other, 'The drop is sold out');
  expect(await shop.books(id)).toEqual({ available: 0, confirmed: 2 });

  // The place is still there when stock comes back. A declined order can be tried again.
  await shop.settings({ paymentDeclinePercent: 100 });
  await shop.setStock(id, 2);
  await press(other, 'One more');
  await press(other, 'Buy now for $5.00');
  await see(other, 'was declined');
  await shop.settings({});
  await press(other, 'Try again for $2.50');
  await see(other, 'is confirmed. It is paid for');

  // That was less than the limit, so the turn ends early.
  await see(other, 'Your turn is over');
  await press(other, 'Join again');
  await see(other, 'You can buy 1 item.');
});

test('a waiting page sends no request and holds no inbox, and misses no order event', async () => {
  const proxy = await startRecordingProxy(stack.access.shopUrl, stack.client().headers);
  const onlyStream = (pattern) =>
    eventually(() => {
      const open = proxy.streams.filter(({ isOpen }) => isOpen).map(({ path }) => path);
      expect(open).toEqual([expect.stringMatching(pattern)]);
      return open[0];
    });
  const WITHOUT_ORDERS = /include=snapshot%2Cfigures%2Cdrop&exclude=orders$/;
  try {
    await shop.settings({ dropTurnSeconds: 600 });
    const [id, otherId] = [await shop.product(2), await shop.product(5)];
    await drops.set(id);
    const [first, second] = await shop.shoppers(2);
    await drops.admit(first, id);
    await drops.join(second, id);
    await untilPageHasDrop(id);

    const { page, shopper } = await openAsShopper('/api/categories', { baseURL: proxy.url });
    await page.clock.install();
    await page.goto(`/products/${id}`);
    await press(page, 'Join the line');
    await seePlace(page, 2);
    await page.reload();
    await seePlace(page, 2);
    await see(page, /^Live$/);
    await page.locator('dd', { hasText: /\d/ }).first().waitFor();
    await onlyStream(WITHOUT_ORDERS);

    const [requests, streams] = [proxy.requests.length, proxy.streams.length];
    await page.clock.runFor(30_000);
    await shop.setStock(id, 4);
    await seePlace(page, 1);
    await page.clock.runFor(30_000);
    await page.evaluate(() => fetch('/barrier'));
    expect(proxy.requests.slice(requests).map(({ path }) => path)).toEqual(['/barrier']);
    expect(proxy.streams).toHaveLength(streams);

    // Another tab needs order events for a while. Later they resume from its last one.
    const tab = await openTab(page, '/orders');
    await onlyStream(/drop(&lastEventId=.*)?$/);
    await see(tab, `Order ${(await order(shopper, basket(otherId))).body.id} for`);
    await tab.getByRole('link', { name: 'Cart', exact: true }).click();
    await onlyStream(WITHOUT_ORDERS);
    const missed = (await order(shopper, basket(otherId))).body;
    await shop.untilBooks(otherId, { available: 3, confirmed: 2 });

    await drops.removeAll();
    await button(page, 'Add to cart').waitFor();
    await onlyStream(/lastEventId=[1-9]/);
    await see(tab, `Order ${missed.id} for`);
  } finally {
    proxy.stop();
  }
});

test('without its stream the page claims no place, and can still join and buy', async () => {
  await shop.settings({ waitingRoom: 'off' });
  const id = await shop.product(5);
  await drops.set(id, { perAccountLimit: 1 });
  const { page, shopper } = await openAsShopper('/api/categories');
  await page.addInitScript('delete window.SharedWorker');
  await page.route('**/api/events*', (route) => refuse(route, 503, 'unavailable', 'No stream'));
  await untilPageHasDrop(id);
  await page.goto(`/products/${id}`);
  await see(page, 'The line cannot be seen right now');
  await press(page, 'Join the line');
  await button(page, 'Check whether it is my turn').waitFor();
  await drops.admit(shopper, id);
  await press(page, 'Check whether it is my turn');
  await press(page, 'Buy now for $2.50');
  await see(page, 'is confirmed. It is paid for');
});

test('the cart explains the rules of a drop that was set up after the page loaded', async () => {
  const id = await shop.product(10);
  const { page } = await openCartPage(id);
  const refusals = [
    [{ opensAt: inAnHour() }, 'A product is not on sale yet'],
    [{ perAccountLimit: 2 }, 'You can buy 2 more'],
    [{ perAccountLimit: 3 }, 'It is not your turn'],
  ];
  for (const [rules, words] of refusals) {
    await drops.set(id, rules);
    await press(page, 'Place order');
    await see(page, words);
  }
  await untilPageHasDrop(id);
  await page.getByRole('alert').getByRole('link', { name: 'Lamp' }).click();
  await button(page, 'Join the line').waitFor();
});

test('an admin sets a drop up in local time, sees it in the control room, changes and deletes it', async () => {
  const { adminToken, controlUrl } = stack.access;
  const id = await shop.product(10);
  drops.productIds.add(id);
  const page = await visit(`/admin?product=${id}`, { timezoneId: 'Europe/Berlin' });
  await page.getByLabel('Admin token').fill(adminToken);
  const opensAt = page.getByLabel(/Opens at.*Europe\/Berlin/);
  await opensAt.fill('2100-03-28T02:30'); // The clocks skip this hour.
  await press(page, 'Set up the drop');
  await see(page, 'Choose an opening time that exists');
  await opensAt.fill('2100-07-01T10:00');
  await press(page, 'Set up the drop');
  await see(page, 'limit 2 · 10 in stock');

  await page.getByLabel('Limit per account').fill(' 1,000 ');
  await press(page, 'Change the drop');
  await see(page, 'limit 1,000');
  const rules = { opensAt: '2100-07-01T08:00:00.000Z', perAccountLimit: 1000 };
  expect(await drops.read(id)).toMatchObject(rules);

  const room = await openTab(page, `${controlUrl}/#token=${adminToken}`);
  await drops.join((await shop.shoppers(1))[0], id);
  for (const name of ['In line 1', 'Admitted so far 0', 'In stock 10'])
    await room.getByRole('heading', { name, exact: true }).waitFor();
  for (const seconds of ['45', '60']) {
    await room.getByLabel('A turn lasts').fill(seconds);
    const replied = room.waitForResponse('**/api/room/actions');
    await room.getByLabel('A turn lasts').press('Enter');
    expect(await (await replied).json()).toEqual({ message: `Turns of ${seconds} s` });
    await room.locator(`[name=turn][value="${seconds}"]`).waitFor();
  }

  await press(page, 'Delete the drop');
  await press(page, 'Yes, delete it');
  await see(page, 'No product has a drop');
  await room.getByRole('region', { name: 'Drops' }).waitFor({ state: 'detached' });
});

/** Each gateway learns of a new drop by its own next read. */
function untilPageHasDrop(id) {
  return eventually(async () => {
    for (const url of stack.urlsOf('gateway')) {
      const { body } = await stack.client().at(url).get(`/api/pages/products/${id}`);
      expect(body).toHaveProperty('drop');
    }
  });
}
