/**
 * Orders one product again and again. It never sells out or changes its price, and the buyer never
 * double-clicks, so outside a drop the shop has no good reason to refuse any of these orders.
 */
import { now, SETTLE_MS } from '../history.js';
import { Customer, type Crowd } from './customer.js';
import { PRICE_CENTS, type Account } from './fixtures.js';

export class Buyer extends Customer {
  private readonly unread: { id: number; acceptedAt: number }[] = [];

  constructor(
    crowd: Crowd,
    account: Account,
    random: () => number,
    private readonly productId: number,
  ) {
    super(crowd, account, random);
    // Already signed in, so that the first fault meets every buyer at work.
    this.current = { account: account.id, session: 0, token: account.token };
  }

  protected async shop(): Promise<void> {
    const { productId, unread } = this;
    const op = await this.order([{ productId, quantity: 1, priceCents: PRICE_CENTS }]);
    if (op?.status === 201) unread.push({ id: op.body!.id!, acceptedAt: now() });
    while (unread[0] && now() - unread[0].acceptedAt > SETTLE_MS) {
      void this.readOrder(unread.shift()!.id);
    }
  }
}
