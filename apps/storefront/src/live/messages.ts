import type { ShopEvent } from '@doorbuster/contracts';

/** The events that a tab wants. A tab that closes sends null. */
export interface Subscription {
  /** Null when signed out, and absent while the tab does not know. */
  accountId?: number | null;
  productId?: number;
  boards?: true;
  /** The product's drop, and the server's time. */
  drop?: true;
  /**
   * The tab shows a drop's line. Order events cost Redis a poll for each open stream, so the stream
   * then leaves them out, unless a tab has one of the next two.
   */
  showsLine?: true;
  showsOrders?: true;
  awaitsOrder?: true;
}

/** What the stream carries. Null while none is open. */
export type Stream = {
  productIds: number[];
  boards: boolean;
  drops: boolean;
  orders: boolean;
} | null;

export type HubMessage =
  | ShopEvent
  /** Sent on every change, and to a tab that joins. */
  | { event: 'stream'; data: Stream }
  /** The session, which all tabs share, may have begun or ended. */
  | { event: 'account' };
