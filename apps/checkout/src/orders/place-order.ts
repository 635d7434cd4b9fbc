/**
 * The steps of an order before its commit: lock the shopper, read the cart, check the prices and
 * any admissions. A refusal from these steps still goes to `OrderCommitter`. If the idempotency key
 * already has an order, the shopper must get that order instead of the refusal.
 */
import {
  isRefusal,
  refuse,
  type Line,
  type OrderRequest,
  type Receipt,
  type Refusal,
} from '@doorbuster/contracts';
import { Locks, type HeldLock } from '@doorbuster/nest-redis';
import { isOutOfMemory } from '@doorbuster/redis-patterns';
import { isBug, Log, type Deadline } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { CartRepository } from '../cart/cart.repository.js';
import { Admissions } from '../drops/admissions.js';
import { DropDirectory } from '../drops/drop-directory.js';
import { DROP_IS_NEW } from '../drops/drop-checks.js';
import { PricingService } from '../inventory/pricing.service.js';
import { CHECKOUT_LOCK_LEASE_MS, checkoutLock } from '../keys.js';
import { Backlog } from './backlog.js';
import type { Attempt, PlacedOrder } from './decide.js';
import { OrderCommitter } from './order-committer.js';
import { quote, sumLines, type Quote } from './quote.js';

const IN_PROGRESS = refuse('checkout-in-progress', 'Another order of yours is being placed', {
  retryAfterMs: 1000,
});

const unavailable = (reason: string): Refusal =>
  refuse('unavailable', `${reason}. Try again with the same key`);

@Injectable()
export class PlaceOrder {
  constructor(
    private readonly locks: Locks,
    private readonly carts: CartRepository,
    private readonly pricing: PricingService,
    private readonly backlog: Backlog,
    private readonly drops: DropDirectory,
    private readonly admissions: Admissions,
    private readonly committer: OrderCommitter,
    private readonly log: Log,
  ) {}

  async place(request: OrderRequest, deadline: Deadline): Promise<Receipt | Refusal> {
    const { accountId, idempotencyKey, order } = request;
    const { cartRevision = null, items } = order;
    const requestedLines = items ? sumLines(items) : null;
    const attempt = { accountId, idempotencyKey, cartRevision, requestedLines };

    const lock = await this.lockShopper(accountId);
    try {
      const priced = isRefusal(lock) ? lock : await this.priceOrder(attempt);
      let outcome = await this.commit(attempt, priced, deadline);
      if (outcome === DROP_IS_NEW) {
        await this.drops.read();
        outcome = await this.commit(attempt, priced, deadline);
      }
      if (isRefusal(outcome)) {
        this.admissions.makeRoomAfterRefusal(accountId, outcome);
        return outcome;
      }
      this.admissions.makeRoom(accountId, outcome.dropPurchases ?? []);
      if (cartRevision !== null) {
        // If this fails, the next read of the cart finds the order and removes the lines.
        const productIds = outcome.lines.map(({ productId }) => productId);
        await this.carts
          .removeBought(accountId, { revision: cartRevision, productIds })
          .catch((error: unknown) => this.log.warn('A bought cart was not emptied', error));
      }
      return { id: outcome.id, status: outcome.status, totalCents: outcome.totalCents };
    } finally {
      if (!isRefusal(lock)) await lock?.release();
    }
  }

  /**
   * The lock only avoids duplicate work, so an order continues without it if its node is unavailable.
   * If the node is out of memory, the order is refused, so that the queue can drain.
   */
  private async lockShopper(accountId: number): Promise<HeldLock | Refusal | undefined> {
    try {
      // The lease lasts as long as the order's deadline, so it needs no renewal.
      const options = { leaseMs: CHECKOUT_LOCK_LEASE_MS };
      return (await this.locks.acquire(checkoutLock(accountId), options)) ?? IN_PROGRESS;
    } catch (error) {
      this.log.warn("A shopper's lock could not be taken", error);
      return isOutOfMemory(error)
        ? unavailable('The shop has no memory left for new orders')
        : undefined;
    }
  }

  private async commit(
    attempt: Omit<Attempt, 'quote'>,
    priced: Quote | Refusal,
    deadline: Deadline,
  ): Promise<PlacedOrder | Refusal> {
    const quote = isRefusal(priced) ? priced : await this.withAdmissions(attempt.accountId, priced);
    return this.committer.commit({ ...attempt, quote }, deadline);
  }

  private async withAdmissions(accountId: number, priced: Quote): Promise<Quote | Refusal> {
    try {
      return { ...priced, admissions: await this.admissions.check(accountId, priced.lines) };
    } catch (error) {
      return this.refuseFor(error, 'Your admission could not be checked');
    }
  }

  private async priceOrder(attempt: Omit<Attempt, 'quote'>): Promise<Quote | Refusal> {
    if (this.backlog.isFull) return unavailable('Too many orders are waiting');
    const lines =
      attempt.requestedLines ?? (await this.cartLines(attempt.accountId, attempt.cartRevision!));
    if (isRefusal(lines)) return lines;
    try {
      return quote(lines, await this.pricing.forOrder(lines.map(({ productId }) => productId)));
    } catch (error) {
      return this.refuseFor(error, 'The order could not be priced');
    }
  }

  private async cartLines(accountId: number, expected: string): Promise<Line[] | Refusal> {
    try {
      const { revision, items } = await this.carts.readForOrder(accountId, expected);
      if (revision !== expected)
        return refuse('cart-changed', 'The cart has changed. Read it again');
      return items.length > 0 ? items : refuse('invalid-request', 'The cart is empty');
    } catch (error) {
      return this.refuseFor(error, 'The cart could not be read');
    }
  }

  private refuseFor(error: unknown, reason: string): Refusal {
    if (isBug(error)) throw error;
    this.log.warn(`An order was refused: ${reason}`, error);
    return unavailable(reason);
  }
}
