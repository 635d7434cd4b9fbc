/** A visitor has a cart in the browser, which is merged once at sign-in. */
import { button, EDITS, newCredentials, openTab, press, refuse, see } from './storefront-steps.js';
import { deferred, seeUnits, setPrice, signIn, signUp, stack } from './storefront-steps.js';
import { stockedProduct, visit } from './storefront-steps.js';

const follow = (page, name) => page.getByRole('link', { name }).click();
const linesOf = async (page) => (await (await page.request.get('/api/cart')).json()).items;

/** A visitor who has added one of each product. */
async function visitorWith(first, ...others) {
  const page = await visit(`/products/${first}`);
  for (const id of [first, ...others]) {
    if (id !== first) await page.goto(`/products/${id}`);
    await press(page, 'Add to cart');
    await see(page, 'It is in your cart');
  }
  return page;
}

async function accountWithThree(id) {
  const credentials = newCredentials();
  const { token } = (await stack.client().post('/api/auth/register', credentials)).body;
  await stack.client().as(token).put(`/api/cart/items/${id}`, { quantity: 3 });
  return credentials;
}

test.each([
  [1200, 700],
  [360, 640],
])(
  'at %d px, "Under the hood" has its label and covers nothing of the cart',
  async (width, height) => {
    const page = await visitorWith(await stockedProduct());
    await page.setViewportSize({ width, height });
    await page.goto('/cart');
    await see(page, 'Total');
    const cart = await page.locator('.cart-layout').boundingBox();
    const hood = await button(page, 'Under the hood').boundingBox();
    expect(hood.y).toBeGreaterThan(cart.y + cart.height);
    expect(hood.width).toBeGreaterThan(100);
  },
);

test('a visitor keeps the cart and its prices through sign-up, and the next person gets none', async () => {
  const ids = [await stockedProduct(), await stockedProduct()];
  const page = await visitorWith(...ids);
  await setPrice(ids[0], 50_000);
  const tab = await openTab(page, '/cart');
  await button(tab, 'One more').first().click();
  await seeUnits(page, 3);

  await follow(page, 'Sign in');
  await signUp(page);
  await button(tab, 'Place order').waitFor();
  await page.goBack();
  await page.goBack();
  await seeUnits(page, 3);
  expect(await linesOf(page)).toEqual([
    { productId: ids[0], quantity: 2, priceCents: 1250 },
    { productId: ids[1], quantity: 1, priceCents: 1250 },
  ]);

  await follow(page, /^Orders$/);
  await press(page, 'Sign out');
  await seeUnits(page, 0);
  await see(tab, 'Nothing in here yet');
  await signUp(tab);
  await button(tab, 'Sign up').waitFor({ state: 'detached' });
  await see(tab, 'Nothing in here yet');
  expect(await linesOf(tab)).toEqual([]);
});

test('two tabs without locks finish a merge once, after a reload lost its reply', async () => {
  const ids = [await stockedProduct(), await stockedProduct()];
  const credentials = await accountWithThree(ids[0]);
  const page = await visitorWith(...ids);
  await page.context().addInitScript('delete Navigator.prototype.locks'); // As over plain HTTP.

  const applied = deferred();
  await page.route(EDITS, (route) => route.fetch().then(applied.resolve), { times: 1 });
  await follow(page, 'Sign in');
  await signIn(page, credentials);
  await applied.promise;

  // Both tabs send the second step, because neither gets a reply before the other has sent it.
  const bothSent = deferred();
  let sent = 0;
  await page.context().route(EDITS, async (route) => {
    if (++sent === 2) bothSent.resolve();
    await bothSent.promise.then(() => route.continue());
  });
  await page.reload();
  const tab = await openTab(page, '/cart');
  await seeUnits(page, 5);
  await seeUnits(tab, 5);
  expect(await linesOf(page)).toMatchObject([{ quantity: 4 }, { quantity: 1 }]);
});

test('a refused merge says why, waits for its own account, and can be abandoned', async () => {
  const ids = [await stockedProduct(), await stockedProduct()];
  const credentials = await accountWithThree(ids[0]);
  const page = await visitorWith(...ids);
  await page.route(`**/api/cart/items/${ids[1]}`, (route) =>
    refuse(route, 400, 'invalid-request', 'The cart is full'),
  );
  await follow(page, 'Go to checkout');
  await signIn(page, credentials);
  await see(page, 'The cart is full');

  await follow(page, /^Orders$/);
  await press(page, 'Sign out');
  await follow(page, /^Cart/);
  await see(page, 'Nothing in here yet');
  await signIn(page, credentials);
  await press(page, 'Continue without them');
  await see(page, 'Total for 4 items');
});

test('a damaged or full localStorage does not break the page', async () => {
  const id = await stockedProduct();
  const line = { productId: id, quantity: 2, priceCents: 1250 };
  const page = await visit('/cart');
  const store = async (text) => {
    await page.evaluate((value) => localStorage.setItem('doorbuster:cart', value), text);
    await page.reload();
  };
  for (const text of ['[{"productId', '{"length":1}']) {
    await store(text);
    await see(page, 'Nothing in here yet');
  }
  const unknown = { ...line, productId: 2_000_000_000 };
  const invalid = [null, 7, { ...line, quantity: -1 }, { ...line, priceCents: '1' }];
  await store(JSON.stringify([line, line, unknown, ...invalid]));
  await see(page, 'Total for 4 items');

  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException('Full', 'QuotaExceededError');
    };
  });
  await button(page, 'One more').first().click();
  await see(page, 'This browser cannot store your cart');
  await page.reload();
  await signUp(page);
  await see(page, 'Total for 2 items');
});
