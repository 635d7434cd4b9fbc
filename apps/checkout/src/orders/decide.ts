/** Decides which attempts in a batch become orders, as if they came one by one. A pure function. */
import { isDeepStrictEqual } from 'node:util';
import { isRefusal, refuse, type Line, type Receipt, type Refusal } from '@doorbuster/contracts';
import { documentIdOf } from '@doorbuster/redis-patterns';
import { DropChecks, type DropPurchase } from '../drops/drop-checks.js';
import type { Quote } from './quote.js';

/** What identifies an order: its idempotency key, and its cart's revision if it has one. */
export interface OrderIdentity {
  accountId: number;
  idempotencyKey: string;
  cartRevision: string | null;
}

export interface Attempt extends OrderIdentity {
  /** The summed lines of the request. Null when it buys the cart. */
  requestedLines: Line[] | null;
  /** The priced lines, or a refusal that applies only if the idempotency key is new. */
  quote: Quote | Refusal;
}

export interface PlacedOrder extends OrderIdentity, Receipt {
  lines: Line[];
  /** Only on an order that this batch has placed. */
  dropPurchases?: DropPurchase[];
}

export interface Decision {
  /** One for each attempt. A repeat gets the same object that the first attempt got. */
  outcomes: (PlacedOrder | Refusal)[];
  /** The orders to insert, which have no id yet. */
  newOrders: PlacedOrder[];
  /** The change of each product's stock, as a negative number. */
  stockChanges: Map<number, number>;
}

export const orderKey = (of: Omit<OrderIdentity, 'cartRevision'>): string =>
  `${of.accountId} key ${of.idempotencyKey}`;
/** All revisions of a cart have the same lookup key, so only one of them can be bought. */
const cartOrderKey = (accountId: number, revision: string): string =>
  `${accountId} cart ${documentIdOf(revision)}`;

export function decide(
  attempts: readonly Attempt[],
  existing: readonly PlacedOrder[],
  available: ReadonlyMap<number, number>,
  drops = new DropChecks(),
): Decision {
  const orders = new Map<string, PlacedOrder>();
  const remember = (order: PlacedOrder): void => {
    orders.set(orderKey(order), order);
    if (order.cartRevision !== null)
      orders.set(cartOrderKey(order.accountId, order.cartRevision), order);
  };
  existing.forEach(remember);

  const newOrders: PlacedOrder[] = [];
  const stockChanges = new Map<number, number>();
  const remaining = (productId: number): number =>
    available.get(productId)! + (stockChanges.get(productId) ?? 0);

  const outcomes = attempts.map((attempt) => {
    // Checked first: a retry of the order that took the last unit must get that order.
    const earlier = orders.get(orderKey(attempt));
    if (earlier) return isRepeatOf(earlier, attempt) ? earlier : KEY_REUSED;
    const { accountId, idempotencyKey, cartRevision, quote } = attempt;
    const cartOrder = cartRevision !== null && orders.get(cartOrderKey(accountId, cartRevision));
    if (cartOrder) return cartBought(cartOrder);
    if (isRefusal(quote)) return quote;

    const { lines, totalCents, admissions } = quote;
    const notAllowed = drops.checkTimeAndLimit(accountId, lines);
    if (notAllowed) return notAllowed;
    const lacking = lines.filter(({ productId, quantity }) => quantity > remaining(productId));
    if (lacking.length > 0) {
      return soldOut(
        lacking.map(({ productId }) => ({ productId, available: remaining(productId) })),
      );
    }
    // Checked last, because waiting for a turn would not help with any refusal above.
    const notAdmitted = drops.checkAdmission(lines, admissions);
    if (notAdmitted) return notAdmitted;

    for (const { productId, quantity } of lines) {
      stockChanges.set(productId, (stockChanges.get(productId) ?? 0) - quantity);
    }
    const order: PlacedOrder = {
      id: 0,
      status: 'reserved',
      accountId,
      idempotencyKey,
      cartRevision,
      lines,
      totalCents,
      dropPurchases: drops.record(accountId, lines),
    };
    newOrders.push(order);
    remember(order);
    return order;
  });
  return { outcomes, newOrders, stockChanges };
}

const KEY_REUSED = refuse(
  'idempotency-key-reused',
  'This Idempotency-Key was used for another order',
);

function cartBought(order: PlacedOrder): Refusal {
  // A getter, because an order of the same batch gets its id only when it is inserted.
  const extra = {
    get orderId(): number {
      return order.id;
    },
  };
  return refuse('cart-changed', 'That cart has been ordered already', { extra });
}

function isRepeatOf(order: PlacedOrder, { cartRevision, requestedLines }: Attempt): boolean {
  return (
    order.cartRevision === cartRevision &&
    (!requestedLines || isDeepStrictEqual(order.lines, requestedLines))
  );
}

function soldOut(items: { productId: number; available: number }[]): Refusal {
  const { productId, available } = items[0]!;
  return refuse('sold-out', `Product ${productId} has ${available} left`, { extra: { items } });
}
