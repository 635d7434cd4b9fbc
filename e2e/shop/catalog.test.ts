import { validate } from '@readme/openapi-parser';
import { randomUUID } from 'node:crypto';
import { withConnection } from '@doorbuster/service-kit/postgres';
import { sharedStack } from '@doorbuster/testing';

const stack = sharedStack();
const [visitor, admin] = [stack.client(), stack.admin()];
const newWord = () => `w${randomUUID().replace(/\W/g, '')}`;
const create = async (product) =>
  (await admin.post('/api/admin/products', { priceCents: 100, ...product })).body;
const search = async (query) =>
  (await visitor.get(`/api/products?${new URLSearchParams(query)}`)).body;

async function allPages(query) {
  const ids = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await search({ ...query, cursor });
    expect(page).toEqual(expect.objectContaining({ items: expect.any(Array) }));
    expect(page.items.length).toBeGreaterThan(0);
    ids.push(...page.items.map((item) => item.id));
    cursor = page.nextCursor;
  }
  return ids;
}

test('a generated product has the documented fields, and is found by its name', async () => {
  const { status, body } = await visitor.get('/api/products/1');
  expect(status).toBe(200);
  expect(Object.keys(body)).toEqual([
    'id',
    'name',
    'description',
    'category',
    'priceCents',
    'version',
  ]);
  expect((await search({ q: body.name.toUpperCase(), category: body.category })).items[0]).toEqual(
    body,
  );
  expect((await visitor.get('/api/categories')).body.items).toContain(body.category);
});

test('an id that was missing is served as soon as it is created', async () => {
  const { id } = await create({ name: 'First' });
  expect((await visitor.get(`/api/products/${id + 1}`)).body).toMatchObject({
    status: 404,
    code: 'not-found',
  });
  const created = await admin.post('/api/admin/products', {
    name: " <b>'; --{a}|🚪 ",
    priceCents: 0,
  });
  expect(created).toMatchObject({
    status: 201,
    body: { id: id + 1, name: "<b>'; --{a}|🚪", version: 1 },
  });
  for (let read = 0; read < 2; read++) {
    expect((await visitor.get(`/api/products/${id + 1}`)).body).toEqual(created.body);
  }
});

test('500 concurrent reads of an unknown id cost about one query (negative caching)', async () => {
  const queries = async () => {
    const { rows } = await withConnection(stack.access.postgresUrl, (database) =>
      database.query(
        `SELECT sum(calls)::integer FROM pg_stat_statements WHERE query LIKE '%version FROM products WHERE id = ANY%'`,
      ),
    );
    return rows[0].sum;
  };
  const [gateways, before] = [stack.urlsOf('gateway'), await queries()];
  const read = (_, n) =>
    stack
      .client()
      .at(gateways[n % 2])
      .get('/api/products/987654321');
  const replies = await Promise.all(Array.from({ length: 500 }, read));
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([404]));
  // One for each replica of catalog, if the refill lock is slow.
  expect([1, 2]).toContain((await queries()) - before);
});

test('search puts names first, and pages of any size visit each match once', async () => {
  const [word, category] = [newWord(), newWord()];
  const [named, described] = [[], []];
  for (let n = 0; n < 3; n++) {
    described.push((await create({ name: 'Plain', description: `For ${word}`, category })).id);
    named.push((await create({ name: `${word} lamps`, category })).id);
  }
  for (const limit of [1, 2, 3, 4, 6, 100]) {
    expect(await allPages({ q: word, limit })).toEqual([...named, ...described]);
  }
  expect(await allPages({ q: ` lamp & ${word}:*! ` })).toEqual(named);
  expect(await allPages({ category: ` ${category.toUpperCase()} `, limit: 4 })).toHaveLength(6);
});

test.each([
  [{ q: 'Quillon Aurora red' }, `name ~ '^Quillon Aurora .*, Red$'`],
  [{ q: 'kestrow headphones', category: 'Audio' }, `name ~ '^Kestrow .*Headphones,'`],
])('pages of %j miss no generated product, however far apart', async (query, condition) => {
  const { rows } = await withConnection(stack.access.postgresUrl, (database) =>
    database.query(`SELECT id FROM catalog.products WHERE ${condition} ORDER BY id`),
  );
  expect(rows.length).toBeGreaterThan(5);
  const found = await allPages({ ...query, limit: 4 });
  expect(found.slice(0, rows.length)).toEqual(rows.map(({ id }) => id));
});

test('search ignores accents, and finds a name that is only stop words', async () => {
  const word = newWord();
  const cafe = await create({ name: 'Café lamps', category: `Décor ${word}` });
  const band = await create({ name: 'The Who', category: `DECOR ${word}` });
  const find = async (q) => (await search({ q, category: `decor ${word}` })).items;
  for (const q of ['cafe', 'CAFÉ', 'cafe\u0301', 'the lamp']) expect(await find(q)).toEqual([cafe]);
  expect(await find('the who')).toEqual([band]);
  const { items } = (await visitor.get('/api/categories')).body;
  expect(items.filter((category) => category.endsWith(word))).toEqual([cafe.category]);

  const { body } = await admin.patch(`/api/admin/products/${band.id}`, { name: 'It' });
  expect([await find('the who'), await find('it')]).toEqual([[], [body]]);
});

test('a change keeps the other fields, raises the version and reaches search', async () => {
  const [before, after] = [newWord(), newWord()];
  const product = await create({ name: before, description: 'Kept' });
  const { body } = await admin.patch(`/api/admin/products/${product.id}`, { name: after });
  expect(body).toEqual({ ...product, name: after, version: 2 });
  expect((await search({ q: before })).items).toEqual([]);
  expect((await search({ q: `${after} kept` })).items).toEqual([body]);
});

test.each([
  ['GET', '/api/products/abc', undefined, 400, /^id: must be a whole number/],
  ['GET', '/api/products/1e3', undefined, 400, /^id:/],
  ['GET', '/api/products/0', undefined, 400, /^id:/],
  ['GET', '/api/products/%zz', undefined, 400, /not a valid url/],
  ['GET', '/api/products?limit=101', undefined, 400, /^limit: .* 1 to 100/],
  ['GET', '/api/products?cursor=abc', undefined, 400, /^cursor:/],
  ['GET', '/api/products?q=a%00', undefined, 400, /^q: must not hold NUL/],
  ['GET', '/api/products?q=a&q=b', undefined, 400, /^q: must be text/],
  ['GET', '/api/nothing', undefined, 404, /\/api\/nothing/],
  ['POST', '/api/admin/products', '{"name":', 400, /not valid JSON/],
  ['POST', '/api/admin/products', { name: ' ', priceCents: 1.5 }, 400, /name: .*; priceCents: /],
  ['PATCH', '/api/admin/products/1', { price: 1 }, 400, /"price"/],
  ['PATCH', '/api/admin/products/1', {}, 400, /at least one field/],
  ['PATCH', '/api/admin/products/2000000000', { priceCents: 1 }, 404, /no product 2000000000/],
])('%s %s with %j is a %d that names the cause', async (method, path, body, status, cause) => {
  const reply = await admin.send(method, path, body);
  expect(reply.headers.get('content-type')).toContain('application/problem+json');
  expect(reply).toMatchObject({ status, body: { status, detail: expect.stringMatching(cause) } });
});

test.each([
  ['id', `/api/products/${'9'.repeat(200)}`, 400, /^id: must be a whole number/],
  ['URL', `/api/products?q=${'a'.repeat(20_000)}`, 413, /URL and the headers are over 16384/],
])('a long %s gets a problem details reply', async (_what, path, status, cause) => {
  expect((await visitor.get(path)).body).toMatchObject({
    status,
    detail: expect.stringMatching(cause),
  });
});

test('a body that is too large, or not JSON, is refused', async () => {
  const large = await admin.post('/api/admin/products', { name: 'x'.repeat(1_100_000) });
  expect(large.body).toMatchObject({ status: 413, detail: expect.stringContaining('1 MB') });
  const form = await admin.post('/api/admin/products', 'name=x', { 'content-type': 'text/plain' });
  expect(form.status).toBe(415);
});

test('the OpenAPI document is valid, and describes the public routes only', async () => {
  const document = (await visitor.get('/api/openapi.json')).body;
  expect(await validate(structuredClone(document))).toMatchObject({ valid: true, warnings: [] });
  const { paths } = document;
  expect(paths['/api/products/{id}'].get.parameters).toMatchObject([{ name: 'id', in: 'path' }]);
  expect(paths['/api/events'].get.parameters.map(({ name }) => name)).toContain('product');
  expect(Object.keys(paths).filter((path) => !path.startsWith('/api/'))).toEqual([]);
});

test.each([1, 999_999_999])('product %d gets the same reply in every spelling', async (id) => {
  const read = async (path) => {
    const { status, headers, body } = await visitor.get(path);
    return { status, body, names: [...headers.keys()], type: headers.get('content-type') };
  };
  expect(await read(`/api/products/${id}`)).toEqual(await read(`/api/products/0${id}?a=b`));
});
