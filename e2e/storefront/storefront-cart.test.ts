/** The cart page orders what it shows, at prices that the shopper has accepted. */
import { eventually } from '@doorbuster/testing';
import { openCartPage, button, EDITS, openTab, press, refuse, see } from './storefront-steps.js';
import { deferred, seeUnits, setPrice, setStock, stockedProduct } from './storefront-steps.js';

const quantity = (page, row = 0) => page.getByLabel('Quantity').nth(row);

test('a line keeps its price through every edit, until the shopper accepts another', async () => {
  const id = await stockedProduct();
  const { page, lines, orders } = await openCartPage(id);
  await setPrice(id, 50_000);

  await press(page, 'One more');
  await seeUnits(page, 4);
  expect(await lines()).toMatchObject([{ quantity: 4, priceCents: 1250 }]);
  await page.getByRole('link', { name: 'Kite' }).click();
  await see(page, '$500.00');
  await button(page, 'Add to cart').dblclick();
  await see(page, 'Your cart has the earlier price, $12.50');
  expect(await lines()).toMatchObject([{ quantity: 5, priceCents: 1250 }]);

  await page.getByRole('link', { name: 'Go to checkout' }).click();
  await press(page, 'Place order');
  await see(page, 'Now $500.00');
  await setPrice(id, 60_000);
  await press(page, 'Accept the new price');
  await see(page, '$500.00 each');
  await press(page, 'Place order');
  await see(page, 'Now $600.00');

  // The second click of a double click lands on "Place order", which must ignore it.
  await press(page, 'Accept the new price');
  await button(page, 'Place order').dispatchEvent('click', { detail: 2 });
  await setStock(id, 2);
  await press(page, 'Place order');
  await see(page, 'Only 2 left');
  await setPrice(id, 70_000);
  await press(page, 'Keep what is left');
  await press(page, 'Place order');
  await see(page, 'Now $700.00');
  expect(await orders()).toEqual([]);

  await press(page, 'Accept the new price');
  await press(page, 'Place order');
  await see(page, 'Paid for');
  expect(await orders()).toMatchObject([{ totalCents: 140_000 }]);
});

test('an order goes back into the cart once, at its own prices, even after a failure', async () => {
  const ids = [await stockedProduct(), await stockedProduct()];
  const { page, shopper, lines } = await openCartPage(...ids);
  const items = await lines();
  for (const id of ids) await shopper.put(`/api/cart/items/${id}`, { quantity: 0 });
  await setPrice(ids[0], 50_000);

  // A page of orders can be short, or empty, and still not be the last.
  const order = { id: 1, status: 'declined', totalCents: 7500, placedAt: new Date(), items };
  await page.route('**/api/orders', (route) =>
    route.fulfill({ json: { items: [], nextCursor: '2' } }),
  );
  await page.route('**/api/orders?cursor=2', (route) =>
    route.fulfill({ json: { items: [order], nextCursor: null } }),
  );
  await page.goto('/orders');
  await button(page, 'Show more').waitFor();
  const saidNoOrders = await page.getByText('No orders yet').isVisible();
  await eventually(async () => {
    await button(page, 'Show more').click({ timeout: 1000 });
    await button(page, 'Put it back in the cart').waitFor({ timeout: 1000 });
  });

  const noRoom = (route) => refuse(route, 503, 'unavailable', 'There is no room for carts');
  await page.route(`**/api/cart/items/${ids[1]}`, noRoom, { times: 1 });
  await press(page, 'Put it back in the cart');
  await see(page, 'There is no room for carts');
  await button(page, 'Put it back in the cart').dblclick();
  await see(page, 'Total for 6 items');
  expect(await lines()).toEqual(items);
  expect(saidNoOrders).toBe(false);
});

test('the typed quantity is ordered: 0 removes the line, and anything invalid stops the order', async () => {
  const ids = [await stockedProduct(), await stockedProduct()];
  const { page, orders } = await openCartPage(...ids);
  for (const typed of ['', '-1', '1.5', 'two', '1000001']) {
    await quantity(page).fill(typed);
    await quantity(page).blur();
    expect(await quantity(page).inputValue()).toBe(typed);
    expect(await button(page, 'Place order').isDisabled()).toBe(true);
  }
  await see(page, 'Type a whole number from 0 to 1,000,000');

  // One edit is in flight at the click, and the other is still being typed.
  const release = deferred();
  await page.route(EDITS, (route) => release.promise.then(() => route.continue()));
  await quantity(page, 0).fill('5');
  await quantity(page, 1).fill('0');
  await see(page, 'Total for 5 items');
  await press(page, 'Place order');
  release.resolve();
  await see(page, 'Paid for');
  expect(await orders()).toMatchObject([{ items: [{ productId: ids[0], quantity: 5 }] }]);
});

test('a quantity that could not be saved stays on the page, and the old one is not bought', async () => {
  const { page, orders } = await openCartPage(await stockedProduct());
  const refusals = [
    [503, 'unavailable', 'There is no room for carts'],
    [429, 'rate-limited', 'There is still no room'],
  ];
  await page.route(EDITS, (route) =>
    refusals.length > 0 ? refuse(route, ...refusals.shift()) : route.continue(),
  );

  await quantity(page).fill('1');
  await page.keyboard.press('Enter');
  await see(page, 'There is no room for carts');
  expect(await quantity(page).inputValue()).toBe('1');
  await press(page, 'Place order');
  await see(page, 'There is still no room');
  expect(await orders()).toEqual([]);
  await press(page, 'Place order');
  await see(page, 'Paid for');
  expect(await orders()).toMatchObject([{ totalCents: 1250 }]);
});

test('other tabs follow the cart, and a change from another device is shown before it is bought', async () => {
  const [id, unseen] = [await stockedProduct(), await stockedProduct()];
  const { page, shopper, orders } = await openCartPage(id);
  const tab = await openTab(page, `/products/${id}`);
  await quantity(tab).fill('0');
  expect(await button(tab, 'Add to cart').isDisabled()).toBe(true);
  await quantity(tab).fill('2');
  await press(tab, 'Add to cart');
  await see(page, 'Total for 5 items');

  await shopper.put(`/api/cart/items/${unseen}`, { quantity: 1 });
  await quantity(page).fill('2');
  await press(page, 'Place order');
  await see(page, 'Your cart was changed or ordered elsewhere');
  await see(page, 'Total for 3 items');
  await seeUnits(tab, 3);
  expect(await orders()).toEqual([]);
});

test('"Sold out" goes after a restock, and the focus stays in the page after Remove', async () => {
  const ids = [await stockedProduct(), await stockedProduct()];
  const { page } = await openCartPage(...ids);
  await setStock(ids[0], 0);
  await press(page, 'Place order');
  await see(page, /^Sold out$/);
  await setStock(ids[0], 5);
  await button(page, 'Place order').waitFor();
  expect(await page.getByText('Sold out').count()).toBe(0);

  await button(page, 'Remove').first().press('Enter');
  await see(page, 'Total for 3 items');
  expect(await page.locator(':focus').getAttribute('href')).toBe(`/products/${ids[1]}`);
  await button(page, 'Remove').nth(1).waitFor({ state: 'detached' });
  await button(page, 'Remove').press('Enter');
  await see(page, 'Nothing in here yet');
  expect(await page.locator(':focus').getAttribute('id')).toBe('main');
});

test('a session that has ended leads to the sign-in form', async () => {
  const id = await stockedProduct();
  const { page, shopper } = await openCartPage(id);
  await page.getByRole('link', { name: 'Kite' }).click();
  await see(page, /^Live$/);
  await page.route(EDITS, (route) => shopper.post('/api/auth/logout').then(() => route.continue()));
  await press(page, 'Add to cart');
  await page.getByRole('link', { name: 'Sign in again' }).click();
  await page.getByLabel('E-mail').waitFor();
});
