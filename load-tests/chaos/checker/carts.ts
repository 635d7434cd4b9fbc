/** Promise 3, for carts: a line has the price that was seen, and a bought cart never comes back. */
import { groupBy } from '@doorbuster/redis-patterns';
import type { Op } from '../history.js';
import { describe, succeeded, type Evidence, type Finding } from './evidence.js';

export function* cartsKeepPrices(evidence: Evidence): Iterable<Finding> {
  for (const op of evidence.ops('edit-cart').filter(succeeded)) {
    if (op.priceCents === undefined) continue;
    const kept = op.body!.items!.find(({ productId }) => productId === op.productId)?.priceCents;
    if (kept === op.priceCents) continue;
    const detail = `Account ${op.account} saw ${op.priceCents} cents, and its cart line has ${kept}`;
    yield { at: op.sentAt, detail };
  }
}

export function* boughtCartsStayGone(evidence: Evidence): Iterable<Finding> {
  const purchases = groupBy(cartPurchases(evidence), (op) => `${op.account} ${op.cartRevision}`);
  for (const op of evidence.ops('read-cart', 'edit-cart').filter(succeeded)) {
    const { account, body, sentAt: at } = op;
    const bought = purchases.get(`${account} ${body!.revision}`)?.find((of) => of.endedAt < at);
    if (!bought) continue;
    yield {
      at,
      detail: `${describe(op)} showed the cart that order ${bought.body!.id} had bought`,
    };
  }
}

export function cartPurchases(evidence: Evidence): Op<'order'>[] {
  return evidence.ops('order').filter((op) => op.cartRevision && succeeded(op));
}
