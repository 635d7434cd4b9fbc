import { eventually } from '@doorbuster/testing';
import { get, withRetries } from './shopping.js';

export const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

const adminPath = (id) => `/api/admin/products/${id}/drop`;
const queuePath = (id) => `/api/drops/${id}/queue`;

/** Acts on a shop's drops, by product id. */
export class Drops {
  productIds = new Set();

  constructor(shop) {
    this.admin = shop.stack.admin();
  }

  /** By default the drop is open, with a limit of 2. */
  async set(id, rules = {}) {
    this.productIds.add(id);
    const body = { opensAt: '2020-01-01T00:00:00Z', perAccountLimit: 2, ...rules };
    const reply = await withRetries(() => this.admin.put(adminPath(id), body));
    expect(reply.status).toBe(200);
    return reply.body;
  }

  read(id) {
    return get(this.admin, adminPath(id));
  }

  async join(shopper, id) {
    return (await withRetries(() => shopper.post(queuePath(id)))).body;
  }

  look(shopper, id) {
    return get(shopper, queuePath(id));
  }

  /** Joins, and waits for the turn. */
  admit(shopper, id) {
    return eventually(async () => expect((await this.join(shopper, id)).state).toBe('admitted'));
  }

  async removeAll() {
    for (const id of this.productIds)
      await withRetries(() => this.admin.send('DELETE', adminPath(id)));
    this.productIds.clear();
  }
}
