import { pathToFileURL } from 'node:url';
import { preparePostgres, roleUrl } from '@doorbuster/platform/admin';
import { migrate, withConnection } from '@doorbuster/service-kit/postgres';
import { eventually, startPostgres } from '@doorbuster/testing';
import { lockStock } from './stock-rows.js';

const SECRET = 'a secret for the test';
const PRODUCTS = [1, 2].map((productId) => ({ productId, openingStock: 10 }));
let postgres;
const connect = (work) => withConnection(roleUrl(postgres.adminUrl, 'checkout', SECRET), work);

beforeAll(async () => {
  postgres = await startPostgres();
  await preparePostgres(postgres.adminUrl, SECRET);
  await connect(async (client) => {
    await migrate(client, 'checkout', pathToFileURL('apps/checkout/migrations'));
    await client.query('ALTER FUNCTION lock_stock RESET lock_timeout');
    await lockStock(client, PRODUCTS);
  });
});
afterAll(() => postgres.stop());

test('an order that waits for the row while a drop is set up sees that drop', () =>
  connect(async (admin) => {
    await admin.query('BEGIN');
    await lockStock(admin, PRODUCTS);
    await admin.query(
      'INSERT INTO drops (product_id, opens_at, per_account_limit, admit_per_second) VALUES (2, now(), 3, 1)',
    );
    const order = connect((client) => lockStock(client, PRODUCTS));
    await eventually(async () => {
      expect((await admin.query('SELECT FROM pg_locks WHERE NOT granted')).rowCount).toBe(1);
    });
    await admin.query('COMMIT');

    const { available, drops } = await order;
    expect([...available.keys()]).toEqual([1, 2]);
    expect([...drops]).toEqual([[2, expect.objectContaining({ perAccountLimit: 3 })]]);
  }));
