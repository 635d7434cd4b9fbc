/** What the storefront's tests share. A file that imports it gets a browser. */
import { randomUUID } from 'node:crypto';
import { sharedStack, TestBrowser } from '@doorbuster/testing';

export const stack = sharedStack();
export const admin = stack.admin();
export let browser;
const { shopUrl } = stack.access;

beforeAll(async () => {
  browser = await TestBrowser.start();
});
afterEach(async () => {
  await browser.reset();
  expect(browser.faults.splice(0)).toEqual([]);
});
afterAll(() => browser.stop());

export const visit = (path, options = {}) =>
  browser.visit(shopUrl + path, { extraHTTPHeaders: stack.client().headers, ...options });
export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const press = (page, name) => button(page, name).click();
export const see = (page, text) => page.getByText(text).first().waitFor();
export const seeUnits = (page, units) =>
  page.getByRole('link', { name: `Cart ${units || ''}`.trim(), exact: true }).waitFor();

export async function openTab(page, path) {
  const tab = await page.context().newPage();
  await tab.goto(path);
  return tab;
}

export const setStock = (id, available) =>
  admin.put(`/api/admin/products/${id}/stock`, { available });
export const setPrice = (id, priceCents) =>
  admin.patch(`/api/admin/products/${id}`, { priceCents });

export async function stockedProduct(fields = {}) {
  const product = { name: 'Kite', priceCents: 1250, ...fields };
  const { id } = (await admin.post('/api/admin/products', product)).body;
  await setStock(id, 10);
  return id;
}

/** The `storageState` of a browser that is signed in. */
export const cookieOf = (token) => ({
  cookies: [{ name: 'session', value: token, domain: new URL(shopUrl).hostname, path: '/' }],
  origins: [],
});

/** A signed-in shopper on the cart page, with three of each product in it. */
export async function openCartPage(...ids) {
  const [token] = (await admin.post('/api/admin/shoppers', { count: 1 })).body.tokens;
  const shopper = stack.client().as(token);
  for (const id of ids) await shopper.put(`/api/cart/items/${id}`, { quantity: 3 });
  const page = await visit('/cart', { storageState: cookieOf(token) });
  await see(page, `Total for ${3 * ids.length} items`);
  return {
    page,
    shopper,
    lines: async () => (await shopper.get('/api/cart')).body.items,
    orders: async () => (await shopper.get('/api/orders')).body.items,
  };
}

export const newCredentials = () => ({
  email: `${randomUUID()}@example.com`,
  password: 'correct horse',
});

export async function signIn(page, { email, password }, action = 'Sign in') {
  await page.getByLabel('E-mail').fill(email);
  await page.getByLabel('Password').fill(password);
  await press(page, action);
}

export async function signUp(page) {
  await press(page, 'Sign up instead');
  await signIn(page, newCredentials(), 'Sign up');
}

export const EDITS = '**/api/cart/items/*';

/** Answers an intercepted request as the shop does when it refuses. */
export const refuse = (route, status, code, detail) =>
  route.fulfill({ status, headers: { 'retry-after': '0' }, json: { status, code, detail } });

/** A promise that the test resolves, to force the order of events. */
export function deferred() {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  return { promise, resolve };
}
