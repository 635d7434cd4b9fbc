/** Helpers that act on a shop: as its shoppers, as its admin, and directly in its databases. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { audit } from '@doorbuster/audit';
import { Platform } from '@doorbuster/platform/admin';
import { checkoutLockKey } from '@doorbuster/platform/keys';
import { connectCluster } from '@doorbuster/redis-patterns';
import { Database } from '@doorbuster/service-kit/postgres';
import { eventually } from '@doorbuster/testing';

export const PRICE = 250;
export const basket = (productId, quantity = 1) => ({
  items: [{ productId, quantity, priceCents: PRICE }],
});

/** How many replies had each code, or each status where there is no code. */
export function countOutcomes(replies) {
  const counts = {};
  for (const { status, body } of replies)
    counts[body.code ?? status] = (counts[body.code ?? status] ?? 0) + 1;
  return counts;
}

export const tryOrder = (shopper, body, key = randomUUID()) =>
  shopper.post('/api/orders', body, { 'idempotency-key': key });

/** Sends a request until the answer is not "try again", as a well-behaved client does. */
export async function withRetries(send) {
  for (const giveUpAt = Date.now() + 60_000; ; await sleep(100)) {
    const reply = await send();
    const again = ['unavailable', 'rate-limited', 'checkout-in-progress'].includes(
      reply.body?.code,
    );
    if (!again || Date.now() > giveUpAt) return reply;
  }
}

export const get = async (client, path) => (await withRetries(() => client.get(path))).body;

export const order = (shopper, body, key = randomUUID()) =>
  withRetries(() => tryOrder(shopper, body, key));

export class Shop {
  constructor(stack) {
    this.stack = stack;
    const { postgresUrl, redisUrls, adminToken } = stack.access;
    const unhurried = {
      statement_timeout: 0,
      query_timeout: 0,
      idle_in_transaction_session_timeout: 0,
      connectionTimeoutMillis: 0,
    };
    this.database = new Database(postgresUrl, unhurried);
    this.platform = new Platform(this.database, adminToken);
    this.redis = connectCluster(redisUrls.state, {
      redisOptions: { commandTimeout: 30_000, socketTimeout: 30_000 },
    });
  }

  /** Signed in, and spread over the gateways. */
  async shoppers(count) {
    const gateways = this.stack.urlsOf('gateway');
    const { body } = await withRetries(() =>
      this.stack.admin().post('/api/admin/shoppers', { count }),
    );
    return body.tokens.map((token, index) =>
      this.stack
        .client()
        .as(token)
        .at(gateways[index % gateways.length]),
    );
  }

  async product(available, priceCents = PRICE) {
    const { body } = await withRetries(() =>
      this.stack.admin().post('/api/admin/products', { name: 'Lamp', priceCents }),
    );
    expect((await this.setStock(body.id, available)).body).toEqual({ available });
    return body.id;
  }

  setStock(id, available) {
    return withRetries(() =>
      this.stack.admin().put(`/api/admin/products/${id}/stock`, { available }),
    );
  }

  /** Overrides settings, replacing the overrides of the last call. `{}` removes them. */
  settings(values) {
    return eventually(() => this.platform.override(values, 120_000));
  }

  /** Deletes the shoppers' locks for as long as `work` takes, so that Postgres alone has to decide. */
  async withoutLocks(shoppers, work) {
    const accounts = await Promise.all(shoppers.map((shopper) => get(shopper, '/api/auth/me')));
    let done = false;
    const result = work().finally(() => (done = true));
    while (!done) {
      await Promise.all(accounts.map(({ id }) => this.redis.del(checkoutLockKey(id))));
      await sleep(1);
    }
    return result;
  }

  /** A product's units, as Postgres has them. */
  async books(id) {
    const { rows } = await this.database.query(
      `SELECT 'available' AS name, available::float8 AS units FROM checkout.stock WHERE product_id = $1
       UNION ALL SELECT status, sum(quantity) FROM checkout.order_lines WHERE product_id = $1 GROUP BY status`,
      [id],
    );
    return Object.fromEntries(rows.map(({ name, units }) => [name, units]));
  }

  untilBooks(id, expected) {
    return eventually(async () => expect(await this.books(id)).toEqual(expected), {
      timeoutMs: 60_000,
    });
  }

  /** Waits until some statement waits for a lock, such as one that the test holds. */
  untilBlocked() {
    const waiting = `SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'`;
    return eventually(async () =>
      expect((await this.database.query(waiting)).rows).not.toEqual([]),
    );
  }

  async expectCleanAudit() {
    expect((await audit(this.stack.access.postgresUrl, { timeoutMs: 60_000 })).breaches).toEqual(
      [],
    );
  }

  /** One number per replica: the sum of the series whose line begins with `start`. */
  metric(service, start) {
    const read = async (url) => {
      const lines = (await (await fetch(`${url}/metrics`)).text()).split('\n');
      return lines
        .filter((line) => line.startsWith(start))
        .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    };
    return Promise.all(this.stack.privateUrlsOf(service).map(read));
  }

  async close() {
    this.redis.disconnect();
    await this.database.end();
  }
}
