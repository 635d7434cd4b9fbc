import { z } from 'zod';
import { accountId } from './auth.js';
import {
  blankAsAbsent,
  MAX_PRODUCT_ID,
  pageLimit,
  priceCents,
  productId,
  text,
  typedNumber,
  wholeNumber,
} from './fields.js';
import type { Refusal } from './problems.js';
import { rpc } from './rpc.js';

export const MAX_LINES = 2000;
export const MAX_QUANTITY = 1_000_000;
export const MAX_STOCK = 1_000_000_000_000;
/** Beyond this, a JSON number is no longer exact in JavaScript. */
export const MAX_TOTAL_CENTS = Number.MAX_SAFE_INTEGER;

export const line = z.object({ productId, quantity: wholeNumber(1, MAX_QUANTITY), priceCents });
export type Line = z.infer<typeof line>;

// Cut before the lines are checked, so that a list far over the limit is refused as quickly.
const lines = z.preprocess(
  (list) => (Array.isArray(list) ? list.slice(0, MAX_LINES + 1) : list),
  z
    .array(line, 'must be a list of lines')
    .min(1, 'must not be empty')
    .max(MAX_LINES, `must be at most ${MAX_LINES} lines`),
);

export const newOrder = z
  .strictObject({
    items: lines.optional(),
    cartRevision: text(1, 64, { caseless: true }).optional(),
  })
  .refine(
    ({ items, cartRevision }) => (items === undefined) !== (cartRevision === undefined),
    'give either items or cartRevision',
  );
export type NewOrder = z.infer<typeof newOrder>;

export const idempotencyKey = text(1, 255);

export const orderId = wholeNumber(1, Number.MAX_SAFE_INTEGER);
export const totalCents = wholeNumber(0, MAX_TOTAL_CENTS);
const orderStatus = z.enum(['reserved', 'confirmed', 'declined']);
export type OrderStatus = z.infer<typeof orderStatus>;

export const receipt = z.object({ id: orderId, status: orderStatus, totalCents });
export type Receipt = z.infer<typeof receipt>;

export const order = receipt.extend({
  placedAt: z.iso.datetime(),
  items: z.array(line.extend({ quantity: z.int() })).describe('One line per product'),
});
export type Order = z.infer<typeof order>;

const typedOrderId = typedNumber(1, Number.MAX_SAFE_INTEGER);
export const orderIdParams = z.object({ id: typedOrderId });
export type OrderIdParams = z.infer<typeof orderIdParams>;

export const orderQuery = z.object({
  limit: pageLimit,
  cursor: blankAsAbsent(typedOrderId.optional()).describe('The nextCursor of the page before'),
});
export type OrderQuery = z.infer<typeof orderQuery>;

export const orderPage = z.object({ items: z.array(order), nextCursor: z.string().nullable() });
export type OrderPage = z.infer<typeof orderPage>;

export const heldOrder = z.object({
  id: orderId,
  accountId,
  totalCents,
  reason: z.string().describe('Why payment refused the charge'),
  heldAt: z.iso.datetime(),
});
export type HeldOrder = z.infer<typeof heldOrder>;

export const heldOrderPage = orderPage.extend({ items: z.array(heldOrder) });
export type HeldOrderPage = z.infer<typeof heldOrderPage>;

export const heldOrderDecision = z.strictObject({
  decision: z
    .enum(['charge', 'decline'], 'must be charge or decline')
    .describe('charge asks payment again under a new key. decline returns the stock'),
});
export type HeldOrderDecision = z.infer<typeof heldOrderDecision>;

export const stock = z.object({
  available: wholeNumber(0, MAX_STOCK).describe('Units that no order has reserved'),
});
export type Stock = z.infer<typeof stock>;

const count = z.int().min(0);

/** Running totals of confirmed units: keep the greatest. `day` is the UTC day of the last sale. */
export const salesTotal = z.object({
  productId,
  units: count,
  day: z.iso.date(),
  unitsThatDay: count,
});
export type SalesTotal = z.infer<typeof salesTotal>;

/** `version` grows with each change of the product's stock: drop a level that is not newer. */
export const stockLevel = z.object({ productId, available: count, version: count });
export type StockLevel = z.infer<typeof stockLevel>;

/** In order of product id. Pass `next` as `after`, until it is null. */
export interface SalesPage {
  items: SalesTotal[];
  next: number | null;
}

const orderRequest = z.object({ accountId, idempotencyKey, order: newOrder });
export type OrderRequest = z.infer<typeof orderRequest>;

const salesQuery = z.object({ after: wholeNumber(0, MAX_PRODUCT_ID), limit: wholeNumber(1, 5000) });
const idempotent = { idempotent: true };
type NotFound = Refusal<'not-found'>;

export const checkoutRpc = {
  /** Idempotent, but not retried on another replica, which would only find the shopper's lock taken. */
  placeOrder: rpc('checkout.placeOrder', orderRequest).returns<Receipt | Refusal>(),
  order: rpc('checkout.order', z.object({ accountId, id: orderId }), idempotent).returns<
    Order | Refusal
  >(),
  orders: rpc('checkout.orders', orderQuery.extend({ accountId }), idempotent).returns<
    OrderPage | Refusal
  >(),
  heldOrders: rpc('checkout.heldOrders', orderQuery, idempotent).returns<HeldOrderPage>(),
  decideHeldOrder: rpc(
    'checkout.decideHeldOrder',
    heldOrderDecision.extend({ id: orderId }),
  ).returns<Receipt | NotFound>(),
  stock: rpc('checkout.stock', productId, idempotent).returns<StockLevel | NotFound>(),
  /** Unknown ids are left out. */
  stockLevels: rpc('checkout.stockLevels', z.array(productId), idempotent).returns<StockLevel[]>(),
  setStock: rpc('checkout.setStock', stock.extend({ productId })).returns<StockLevel | Refusal>(),
  /** The totals of every product that has been sold, for reconciliation after lost events. */
  sales: rpc('checkout.sales', salesQuery, idempotent).returns<SalesPage>(),
};
