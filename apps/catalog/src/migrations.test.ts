import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Deadline, migrate, withConnection } from '@doorbuster/service-kit';
import { startPostgres } from '@doorbuster/testing';
import { ProductSearch } from './product-search.js';

const MIGRATIONS = new URL('../migrations/', import.meta.url);
/** On both sides of each place where one step of a search hands over to the next. */
const IDS = [1, 2000, 2001, 2002, 24_999, 25_000, 49_999, 50_000, 50_001, 75_000, 2 ** 31 - 1];

let postgres, firstOnly;
beforeAll(async () => {
  postgres = await startPostgres();
  firstOnly = mkdtempSync(join(tmpdir(), 'doorbuster-migrations-'));
  cpSync(new URL('0001_catalog.sql', MIGRATIONS), join(firstOnly, '0001_catalog.sql'));
});
afterAll(async () => {
  rmSync(firstOnly, { recursive: true });
  await postgres.stop();
});

test('products of the first schema are all found after the later migrations', () =>
  withConnection(new URL('/postgres', postgres.adminUrl).href, async (client) => {
    await migrate(client, 'public', pathToFileURL(firstOnly));
    await client.query(
      `INSERT INTO products (id, name, description, category, price_cents, name_words, words)
       SELECT unnest($1::integer[]), 'Lamp', '', 'Home', 1, words_of('Lamp'), words_of('Lamp Home')`,
      [IDS],
    );
    await migrate(client, 'public', MIGRATIONS);

    const search = new ProductSearch(client, { env: { POSTGRES_POOL_SIZE: 1 } });
    for (const query of [{ q: 'lamps' }, { q: 'home', category: 'HOME' }]) {
      for (const limit of [1, 3, 100]) {
        const found = [];
        for (let cursor; cursor !== null;) {
          const page = await search.page({ ...query, limit, cursor }, new Deadline(60_000));
          found.push(...page.items.map(({ id }) => id));
          cursor = page.nextCursor;
        }
        expect(found).toEqual(IDS);
      }
    }
  }));
