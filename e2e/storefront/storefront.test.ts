import { connectCluster, keySlot } from '@doorbuster/redis-patterns';
import { eventually, seriousViolations } from '@doorbuster/testing';
import { openCartPage, browser, press, see, setPrice, setStock } from './storefront-steps.js';
import { signUp, stack, stockedProduct, visit } from './storefront-steps.js';

const { adminToken } = stack.access;

test('a visitor searches, signs up, orders, and sees a live confirmation', async () => {
  const brand = `Zephyr${Date.now()}`;
  const id = await stockedProduct({ name: `${brand} Kite` });
  const page = await visit('/');
  await page.getByRole('searchbox').fill(` ${brand.toUpperCase()} `);
  await page.keyboard.press('Enter');
  await page.locator('.card', { hasText: brand }).click();
  await press(page, 'One more');
  await press(page, 'Add to cart');
  await see(page, 'It is in your cart');
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByRole('link', { name: 'Go to checkout' }).click();
  await signUp(page);
  await see(page, 'Total for 2 items');
  expect(await seriousViolations(page)).toEqual([]);

  // A second tab that says "Live" shows that the shared stream is open for this shopper.
  const tab = await page.context().newPage();
  await tab.goto(`/products/${id}`);
  await see(tab, /^Live$/);
  await press(page, 'Place order');
  await see(page, /Order \d+ for \$25.00 is confirmed/); // Only an event brings this message.
  await see(page, 'Paid for');
  await see(tab, 'Only 8 left');

  await press(page, 'Sign out');
  await tab.getByRole('link', { name: 'Sign in' }).waitFor();
});

test('checkout reports a new price and insufficient stock, and orders only what was accepted', async () => {
  const id = await stockedProduct();
  const { page, orders } = await openCartPage(id);
  await setPrice(id, 2000);
  await setStock(id, 2);

  await press(page, 'Place order');
  await see(page, 'Now $20.00');
  await press(page, 'Accept the new price');
  await press(page, 'Place order');
  await see(page, 'Only 2 left');
  expect(await orders()).toEqual([]);
  await press(page, 'Keep what is left');
  await press(page, 'Place order');
  await see(page, 'Paid for');
  expect(await orders()).toMatchObject([{ totalCents: 4000 }]);
});

test('checkout retries with one key when replies are lost, and shows a declined payment', async () => {
  const { page, orders } = await openCartPage(await stockedProduct());
  const keys = [];
  const mishaps = [
    { status: 503, code: 'unavailable' },
    { status: 429, code: 'rate-limited' },
  ];
  await page.route('**/api/orders', async (route) => {
    if (route.request().method() !== 'POST') return route.continue();
    keys.push(route.request().headers()['idempotency-key']);
    const json = mishaps.shift();
    if (!json) return route.continue();
    await route.fetch(); // The order is placed, but the page does not learn of it.
    await route.fulfill({ status: json.status, headers: { 'retry-after': '0' }, json });
  });

  await stack.run('set', 'paymentDeclinePercent', '100');
  try {
    await press(page, 'Place order');
    await see(page, 'You were not charged');
  } finally {
    await stack.run('set', 'paymentDeclinePercent', '0');
  }
  expect(keys).toEqual([keys[0], keys[0], keys[0]]);
  expect(await orders()).toHaveLength(1);
  await press(page, 'Put it back in the cart');
  await see(page, 'Total for 3 items');
});

test('the orders are read again when Redis has lost their events', async () => {
  const id = await stockedProduct();
  const { page, shopper, orders } = await openCartPage(id);
  const { revision } = (await shopper.get('/api/cart')).body;
  await shopper.post('/api/orders', { cartRevision: revision }, { 'idempotency-key': revision });
  await eventually(async () => expect(await orders()).toMatchObject([{ status: 'confirmed' }]));
  await page.goto(`/products/${id}`);
  await see(page, /^Live$/);

  // The stream is open, so this tab does not poll. It is shown the list from before the order.
  const tab = await page.context().newPage();
  await tab.route('**/api/orders', (route) => route.fulfill({ json: { items: [] } }));
  await tab.goto('/orders');
  await see(tab, 'No orders yet');
  await tab.unrouteAll();

  const inbox = `inbox:*:${(await shopper.get('/api/auth/me')).body.id}`;
  const redis = connectCluster(stack.access.redisUrls.state);
  await eventually(async () => {
    const found = await Promise.all(redis.nodes('master').map((node) => node.keys(inbox)));
    expect(await redis.del(found.flat())).toBe(1);
  }).finally(() => redis.disconnect());
  await see(tab, 'Paid for');
});

test('the drawer shows when a read copy answered', async () => {
  const path = `/products/${await stockedProduct()}`;
  const page = await visit(path);
  await press(page, 'Under the hood');
  await stack.override({ nearCache: 'off', readCopies: 'on', hotKeyRate: 2 });
  await eventually(async () => {
    await Promise.all(Array.from({ length: 24 }, () => stack.client().get(`/api${path}`)));
    await press(page, 'Read it again');
    await page.getByText('copies are spread over all the shards').waitFor({ timeout: 300 });
  }).finally(() => stack.override({}));
});

test('seven tabs load, and each shows at once a price set on the admin page', async () => {
  const id = await stockedProduct();
  const page = await visit(`/admin?product=${id}`);
  const tabs = [page];
  while (tabs.length < 7) {
    await see(tabs.at(-1), /^Live$/);
    tabs.push(await page.context().newPage());
    await tabs.at(-1).goto(`/admin?product=${id}`);
  }

  await page.getByLabel('New price').fill('99999999');
  await press(page, 'Set price');
  await see(page, 'The highest price is $10,000,000.00');
  await page.getByLabel('New price').fill(' $1,299.5 ');
  await press(page, 'Set price');
  await see(page, 'That needs the right admin token');
  await page.getByLabel('Admin token').fill(`${adminToken} `);
  await press(page, 'Set price');
  for (const tab of tabs) await see(tab, '$1,299.50');
});

test('markup and non-Latin text are shown as text, and the drawer shows where the key is', async () => {
  const name = '<img src=x onerror=alert(1)> <b>凧</b> طائرة "&amp;';
  const id = await stockedProduct({ name, description: name, category: '<i>toys</i>' });
  const page = await visit(`/products/${id}`);
  expect(await page.locator('.product h1').textContent()).toBe(name);
  expect(await page.title()).toBe(`${name} · Doorbuster`);

  await press(page, 'Under the hood');
  await see(page, /From (Postgres|Redis) in [\d.]+ ms/);
  await see(page, 'The near cache keeps only hot products');
  await see(page, `Keyproduct:${id}Slot${keySlot(`product:${id}`)}Nodecache-`);

  await page.getByRole('searchbox').fill(name);
  await page.keyboard.press('Enter');
  await page.locator('.card', { hasText: name }).first().waitFor();
  expect(await page.locator('h1').textContent()).toBe(`“${name}”`);
  expect(await page.locator('img').count()).toBe(0);

  // If markup were ever injected, the content security policy would block it.
  await expect(page.addScriptTag({ content: 'window.hasRun = true' })).rejects.toThrow();
  expect(await page.evaluate('window.hasRun')).toBeUndefined();
  await eventually(() => expect(browser.faults.pop()).toMatch(/inline script/));
});

test('the whole page is under 150 kB even as gzip, and its hashed files are cached permanently', async () => {
  const gzip = { 'accept-encoding': 'gzip' };
  const files = new Set(['/']);
  let bytes = 0;
  for (const file of files) {
    const { status, headers, body } = await stack.client().get(file, gzip);
    expect(status).toBe(200);
    expect(headers.get('cache-control')).toMatch(file === '/' ? 'no-cache' : 'immutable');
    bytes += Number(headers.get('content-length') ?? NaN);
    for (const named of body.match(/\/assets\/[\w.-]+/g) ?? []) files.add(named);
  }
  expect([...files].join()).toMatch(/\.js.*\.woff2/);
  expect(bytes).toBeLessThan(150_000);
});

test('a lookup gives the products that exist, in order, and names its limit', async () => {
  const lookUp = (ids) => stack.client().get(`/api/lookup/products?ids=${ids}`);
  const { body } = await lookUp('3, 2000000000,1,3');
  expect(body.items.map(({ id }) => id)).toEqual([3, 1]);
  const tooMany = await lookUp(Array.from({ length: 51 }, (_, index) => index + 1));
  expect(tooMany.body).toMatchObject({ status: 400, detail: 'ids: must be at most 50 products' });
});
