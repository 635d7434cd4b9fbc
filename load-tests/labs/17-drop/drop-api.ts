/** What people and the bot send to the shop during one variant. It counts the replies. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { QueuePlace } from '@doorbuster/contracts';
import type { Shop, ShopRequest } from '@doorbuster/lab-runner';
import { PRICE_CENTS } from '../../lib/sale/ticket.js';

const MAX_TRIES = 30;
const LONGEST_PAUSE_SECONDS = 3;

/** `code` is missing if the order was accepted. */
export type OrderReply = { code?: string; items?: { available: number }[] };

/** Every try was answered with "try again". */
export class ShopIsBusy extends Error {}

export class DropApi {
  retries = 0;
  /** By second, the order requests that were sent. */
  readonly ordersBySecond = new Map<number, number>();

  constructor(
    private readonly shop: Shop,
    private readonly productId: number,
  ) {}

  /** An account that has a place keeps it, so this is also how to ask about it. */
  join(token: string, maxTries = MAX_TRIES): Promise<QueuePlace> {
    const path = `/api/drops/${this.productId}/queue`;
    return this.untilAnswered(maxTries, () => this.post<QueuePlace>(path, { token, body: {} }));
  }

  /** If fewer units are left, it orders those. */
  async buyUpTo(token: string, quantity: number, maxTries = MAX_TRIES): Promise<OrderReply> {
    const request = {
      token,
      headers: { 'idempotency-key': randomUUID() },
      body: { items: [{ productId: this.productId, quantity, priceCents: PRICE_CENTS }] },
    };
    const reply = await this.untilAnswered(maxTries, () => {
      const second = Math.floor(performance.now() / 1000);
      this.ordersBySecond.set(second, (this.ordersBySecond.get(second) ?? 0) + 1);
      return this.post<OrderReply>('/api/orders', request);
    });
    const left = reply.code === 'sold-out' ? reply.items![0]!.available : 0;
    return left > 0 ? this.buyUpTo(token, left, maxTries) : reply;
  }

  private async untilAnswered<Body>(
    maxTries: number,
    send: () => Promise<Body | undefined>,
  ): Promise<Body> {
    for (let tries = 1; ; tries++) {
      const body = await send();
      if (body) return body;
      this.retries++;
      if (tries === maxTries) throw new ShopIsBusy(`The shop refused ${tries} tries as too busy`);
      await sleep(1000 * Math.random() * Math.min(tries, LONGEST_PAUSE_SECONDS));
    }
  }

  /** Resolves to undefined for "try again". */
  private async post<Body>(path: string, request: ShopRequest): Promise<Body | undefined> {
    const { status, body } = await this.shop.request<Body>(path, { method: 'POST', ...request });
    const isInProgress = (body as OrderReply).code === 'checkout-in-progress';
    if (status === 503 || status === 429 || isInProgress) return undefined;
    if (status < 300 || status === 409) return body;
    throw new Error(`The shop answered ${status} for ${path}`);
  }
}
