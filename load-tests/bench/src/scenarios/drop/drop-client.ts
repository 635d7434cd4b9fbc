import { randomUUID } from 'node:crypto';
import type { Drop, DropRules, Product, QueuePlace } from '@doorbuster/contracts';
import type { BenchShop } from '../../bench.js';
import type { Shopper } from '../../benches/shop.js';
import type { ProxyClient } from '../../browser/proxy-client.js';
import type { Request } from '../../measure/wrk.js';

/** What an admin and the shoppers send in one product's drop. Only an order may be refused. */
export class DropClient {
  constructor(
    private readonly shop: BenchShop,
    private readonly proxy: ProxyClient,
    readonly product: Product,
  ) {}

  async setRules(opensInMs: number, rules: Partial<DropRules> = {}): Promise<void> {
    const opensAt = new Date(Date.now() + opensInMs).toISOString();
    await this.asAdmin('drop', { opensAt, perAccountLimit: 1, ...rules });
  }

  async setStock(available: number): Promise<void> {
    await this.asAdmin('stock', { available });
  }

  /** POST joins, and GET looks. */
  queue(method: 'POST' | 'GET', headers: Shopper): Promise<QueuePlace> {
    return this.expectOk({ method, path: `/api/drops/${this.product.id}/queue`, headers });
  }

  async tryToOrder(shopper: Shopper): Promise<boolean> {
    const { id: productId, priceCents } = this.product;
    const { status } = await this.proxy.send({
      method: 'POST',
      path: '/api/orders',
      headers: { ...shopper, 'idempotency-key': randomUUID() },
      body: { items: [{ productId, quantity: 1, priceCents }] },
    });
    return status === 201;
  }

  /** Opens the stream of a waiting page. Resolves at its first event about the drop. */
  watch(headers: Shopper, onDrop: (drop: Drop) => void): Promise<() => void> {
    const query = `product=${this.product.id}&include=snapshot,figures,drop&exclude=orders`;
    return new Promise((resolve) => {
      const onEvent = (type: string, data: string): void => {
        if (type !== 'drop') return;
        onDrop(JSON.parse(data) as Drop);
        resolve(close);
      };
      const listener = { onOpen: () => undefined, onEvent };
      const close = this.proxy.listen({ path: `/api/events?${query}`, headers }, listener);
    });
  }

  private asAdmin(what: string, body: object): Promise<unknown> {
    const headers = { authorization: `Bearer ${this.shop.adminToken}` };
    const path = `/api/admin/products/${this.product.id}/${what}`;
    return this.expectOk({ method: 'PUT', path, headers, body });
  }

  private async expectOk<Body>(request: Request): Promise<Body> {
    const { status, body } = await this.proxy.send(request);
    if (status !== 200) throw new Error(`${request.path} answered ${status}: ${body}`);
    return JSON.parse(body) as Body;
  }
}
