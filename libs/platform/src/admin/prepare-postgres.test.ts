import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { startPostgres } from '@doorbuster/testing';
import {
  isBug,
  Log,
  migrate,
  REGISTRY_MIGRATIONS,
  ServiceRegistry,
  withConnection,
} from '@doorbuster/service-kit';
import { preparePostgres, roleUrl } from './prepare-postgres.js';

const SECRET = 'a secret of this test';
const AUTH_URL = 'http://127.0.0.1:7001';
let postgres;

const urlAs = (login, pathname) =>
  Object.assign(new URL(postgres.adminUrl), login, { pathname }).href;
const run = (url, sql) => withConnection(url, async (client) => (await client.query(sql)).rows);
const asSuperuser = (sql) => run(urlAs({}, 'doorbuster'), sql);
const as = (role, sql) => run(roleUrl(postgres.adminUrl, role, SECRET), sql);
const insert = (service, url = 'http://127.0.0.1:7002', seenAt = 'now()') =>
  `INSERT INTO platform.replicas VALUES ('${url}', '${service}', 1, 1, ${seenAt})`;
const listed = () => asSuperuser('SELECT service, url FROM platform.replicas');

/** Registers as a process does, and deregisters. Returns what was listed meanwhile. */
async function register(role, service, port) {
  const env = { POSTGRES_URL: roleUrl(postgres.adminUrl, role, SECRET) };
  const services = new ServiceRegistry({ service, env }, new Log('test', 'silent'));
  try {
    await services.register('127.0.0.1', port, null);
    return await listed();
  } finally {
    await services.onApplicationShutdown();
  }
}

/** A database with only the first migration, in which `audit` has registered an `auth` for ever. */
async function storeFirstVersion(adminUrl) {
  await run(adminUrl, 'CREATE DATABASE doorbuster');
  await run(
    Object.assign(new URL(adminUrl), { pathname: 'doorbuster' }).href,
    `CREATE ROLE control LOGIN PASSWORD 'old'; GRANT control TO CURRENT_USER;
     CREATE SCHEMA platform AUTHORIZATION control`,
  );
  const [folder, file] = [mkdtempSync(join(tmpdir(), 'migrations-')), '0001_platform.sql'];
  copyFileSync(join(fileURLToPath(REGISTRY_MIGRATIONS), file), join(folder, file));
  await withConnection(urlAs({ username: 'control', password: 'old' }, 'doorbuster'), (control) =>
    migrate(control, 'platform', pathToFileURL(folder)),
  ).finally(() => rmSync(folder, { recursive: true }));
  await asSuperuser(`${insert('auth', AUTH_URL)}; ${insert('auth', undefined, `'infinity'`)}`);
}

beforeAll(async () => (postgres = await startPostgres()));
afterAll(() => postgres.stop());

test('an administrator who is no superuser upgrades a database, and rows from the future go', async () => {
  // What a managed Postgres provides.
  await run(
    urlAs({}, 'template1'),
    `CREATE EXTENSION pg_stat_statements; CREATE ROLE manager LOGIN CREATEDB CREATEROLE PASSWORD 'x';
     GRANT pg_read_all_stats TO manager WITH ADMIN OPTION`,
  );
  const adminUrl = urlAs({ username: 'manager', password: 'x' }, 'postgres');
  await storeFirstVersion(adminUrl);

  await preparePostgres(adminUrl, SECRET);
  await preparePostgres(adminUrl, SECRET);
  expect(await listed()).toEqual([{ service: 'auth', url: AUTH_URL }]);
  expect(await register('catalog', 'catalog', 7002)).toHaveLength(2);
  await expect(as('audit', insert('auth'))).rejects.toThrow('permission denied');
});

test('what only the labs need is skipped if the administrator may not do it', async () => {
  await asSuperuser('DROP EXTENSION pg_stat_statements');
  const warn = jest.fn();
  await preparePostgres(urlAs({ username: 'manager', password: 'x' }, 'postgres'), SECRET, warn);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/EXTENSION.*permission denied.*labs/)]]);
  expect(await register('catalog', 'catalog', 7002)).toContainEqual(
    expect.objectContaining({ service: 'catalog' }),
  );
});

describe('in a prepared database', () => {
  beforeAll(async () => {
    await preparePostgres(postgres.adminUrl, SECRET);
    // The default up to Postgres 14.
    await asSuperuser('GRANT CREATE ON SCHEMA public TO PUBLIC');
    await preparePostgres(postgres.adminUrl, SECRET);
  });
  beforeEach(() =>
    asSuperuser(`TRUNCATE platform.replicas; ${insert('auth', AUTH_URL, `now() + '1 hour'`)}`),
  );

  test.each([
    ['checkout', 'checkout'],
    ['checkout', 'checkout-worker'],
    ['control', 'control'],
  ])('the role %s registers %s, and removes it', async (role, service) => {
    expect(await register(role, service, 7002)).toContainEqual(
      expect.objectContaining({ service }),
    );
    expect(await listed()).toHaveLength(1);
  });

  test.each([
    ['gateway', insert('auth')],
    ['control', insert('auth')],
    ['checkout', insert('checkouts')],
    ['ranking', `${insert('ranking')}; UPDATE platform.replicas SET service = 'auth'`],
    ['ranking', `UPDATE platform.replicas SET url = 'http://127.0.0.1:7002'`],
    ['ranking', `UPDATE platform.replicas SET service = 'ranking'`],
    ['ranking', 'DELETE FROM platform.replicas'],
    [
      'catalog',
      `CREATE FUNCTION catalog.split_part(text, text, integer) RETURNS text RETURN 'catalog';
       SET search_path = catalog, pg_catalog; ${insert('auth')}`,
    ],
  ])('the role %s may not %s', async (role, sql) => {
    await expect(as(role, sql)).rejects.toThrow(/may not register|is registered to auth/);
    expect(await listed()).toEqual([{ service: 'auth', url: AUTH_URL }]);
  });

  test("a service that gets a dead one's address waits until that row has expired", async () => {
    const error = await register('catalog', 'catalog', 7001).catch((error) => error);
    expect(error.message).toMatch(`${AUTH_URL} is registered to auth`);
    expect(isBug(error)).toBe(false);

    await asSuperuser(`UPDATE platform.replicas SET seen_at = now() - interval '10 seconds'`);
    expect(await register('catalog', 'catalog', 7001)).toEqual([
      { service: 'catalog', url: AUTH_URL },
    ]);
  });

  test('a role cannot reserve an address with a date in the future', async () => {
    const sql = `${insert('ranking', undefined, `'infinity'`)} RETURNING seen_at <= now() AS past`;
    expect(await as('ranking', sql)).toEqual([{ past: true }]);
  });

  test.each([
    insert('auth'),
    insert('audit'),
    'DELETE FROM platform.live_replicas',
    'BEGIN; LOCK platform.replicas',
    'CREATE TABLE public.mine ()',
    'CREATE TEMPORARY TABLE mine ()',
    'CREATE SCHEMA mine',
    'SELECT lo_creat(-1)',
    'SELECT lo_create(0)',
    `SELECT lo_from_bytea(0, 'data')`,
    `SELECT pg_logical_emit_message(false, 'prefix', 'data')`,
    'SELECT pg_stat_statements_reset()',
  ])('audit may not %s', async (sql) => {
    await expect(as('audit', sql)).rejects.toThrow('permission denied');
  });
});
