/** The server-sent events of `GET /api/events`, and how a gateway asks notification for them. */
import { z } from 'zod';
import { accountId, MAX_TOKEN_LENGTH } from './auth.js';
import { stockLevel, type Receipt } from './checkout.js';
import { blankAsAbsent, priceCents, productId, productIdList, queryList } from './fields.js';
import type { ProductFigures } from './ranking.js';
import type { Drop } from './drops.js';
import { rpc } from './rpc.js';
import type { Boards } from './storefront.js';

export const MAX_WATCHED_PRODUCTS = 20;

const priceLevel = z.object({ productId, priceCents, version: z.int() });

/** A message on a product's channel. For each kind, the highest `version` is the current value. */
export const productEvent = z.discriminatedUnion('event', [
  z.object({ event: z.literal('price'), data: priceLevel }),
  z.object({ event: z.literal('stock'), data: stockLevel }),
]);
export type ProductEvent = z.infer<typeof productEvent>;

/** On `resync`, order events may be missing: read the orders again. */
export type AccountEvent =
  { event: 'order'; data: Receipt } | { event: 'resync'; data: Record<string, never> };

export type ShopEvent =
  | ProductEvent
  | AccountEvent
  | { event: 'figures'; data: ProductFigures & { productId: number } }
  | { event: 'boards'; data: Boards }
  | { event: 'drop'; data: Drop | { productId: number; state: 'none' } }
  | { event: 'clock'; data: { nowMs: number } };

const extra = z.enum(
  ['snapshot', 'figures', 'boards', 'drop'],
  'must be snapshot, figures, boards or drop',
);

const eventId = z
  .string('must be given once')
  .trim()
  .regex(/^\d{1,16}-\d{1,16}$/, 'must be the id of an earlier event, such as 1700000000000-0');

export const eventQuery = z.object({
  product: productIdList(MAX_WATCHED_PRODUCTS).default([]).describe('The products to watch'),
  include: queryList(z.array(extra))
    .default([])
    .describe(
      'snapshot: start with the current price and stock. figures, boards, drop: send these too',
    ),
  exclude: queryList(z.array(z.literal('orders', 'must be orders')))
    .default([])
    .describe('orders: send no order events. An open stream then costs Redis nothing'),
  lastEventId: blankAsAbsent(eventId.optional()).describe(
    'For a new EventSource, which cannot set Last-Event-ID. The header wins',
  ),
});

/** The query together with the header that a browser sends when it reconnects. */
export const eventInput = eventQuery
  .extend({ 'Last-Event-ID': blankAsAbsent(eventId.optional()) })
  .transform((input) => ({
    products: input.product,
    include: input.include,
    withOrders: !input.exclude.includes('orders'),
    lastEventId: input['Last-Event-ID'] ?? input.lastEventId,
  }));
export type EventInput = z.infer<typeof eventInput>;

const streamSession = z.object({ accountId, token: z.string().max(MAX_TOKEN_LENGTH) });
export type StreamSession = z.infer<typeof streamSession>;

const inboxRequest = z.object({ session: streamSession, lastEventId: eventId.optional() });
export type InboxRequest = z.infer<typeof inboxRequest>;

/** The first message of a stream may have only the id to resume from. */
export type InboxMessage = { id: string } & Partial<AccountEvent>;

const idempotent = { idempotent: true };

export const notificationRpc = {
  /** A shopper's order events. Fails with a refusal when the session ends. */
  inbox: rpc('notification.inbox', inboxRequest, idempotent).streams<InboxMessage>(),
  /** A product's current price and stock, and then their changes. Refuses an unknown product. */
  product: rpc('notification.product', productId, idempotent).streams<ProductEvent[]>(),
};
