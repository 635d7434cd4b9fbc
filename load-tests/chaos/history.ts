/**
 * All that the workload, the faults and the checker share: a record of one run, as plain JSON.
 * Times are milliseconds on one monotonic clock.
 */
import type { AuditReport } from '@doorbuster/audit';
import type { SlotRange } from '@doorbuster/cluster-ops';
import type { Line, OrderStatus, QueuePlace, Receipt } from '@doorbuster/contracts';
import type { SentWave } from './faults/flood.js';
import type { PlannedFault } from './faults/schedule.js';

export const HISTORY_FORMAT = 'doorbuster-chaos-1';

/** In a healthy shop, an order has reached its final state this long after its 201. */
export const SETTLE_MS = 3000;

export const now = (): number => Math.round(performance.now() * 10) / 10;

export type Intent = { account?: number; session?: number } & (
  | { kind: 'read' | 'reprice'; productId: number }
  | { kind: 'flood'; burst: number }
  /** Sends an invalid session token, which only the `state` shard of `slot` can reject. */
  | { kind: 'probe'; slot: number }
  | { kind: 'edit-cart'; productId: number; quantity: number; priceCents?: number }
  /** `lines` are what the shopper saw, in the cart or on the products' pages. */
  | { kind: 'order'; key: string; lines: Line[]; cartRevision?: string }
  | { kind: 'read-order'; orderId: number }
  /** A new account, and its request for a place in the drop's line. */
  | { kind: 'register' | 'join' }
  /** The operator's requests about held orders. */
  | { kind: 'list-held' }
  | { kind: 'decide'; orderId: number; decision: 'charge' | 'decline' }
  | { kind: 'sign-in' | 'sign-out' | 'me' | 'read-cart' | 'list-orders' | 'listen' | 'trespass' }
);
export type Kind = Intent['kind'];

/** The fields of any route's reply that matter here. */
export interface Body extends Partial<Receipt> {
  code?: string;
  state?: QueuePlace['state'];
  token?: string;
  version?: number;
  priceCents?: number;
  revision?: string;
  items?: (Line & Receipt)[];
}

/** One request. Without a `status` no reply came, and the outcome is unknown. */
export type Op<Of extends Kind = Kind> = Intent & {
  kind: Of;
  gateway: string;
  /** The client name that the rate limits count it against. */
  client: string;
  sentAt: number;
  /** When the reply began, or the request failed. */
  endedAt: number;
  status?: number;
  retryAfter?: string;
  body?: Body;
  error?: string;
};

export interface OrderEvent extends Receipt {
  account: number;
  at: number;
}

export interface Span {
  from: number;
  to: number;
}

/** A fault as it happened, from just before its injection until its targets served again. */
export interface Fault extends PlannedFault, Span {
  /** The processes that it hit. */
  members: string[];
  struckAt: number;
  liftedAt: number;
  /** The slots that the affected Redis nodes served. */
  slots: SlotRange[];
  /** From `struckAt` until then, nobody can have served those slots. */
  awayUntil?: number;
  /** `refuse-charge`: the orders whose charges it had refused. */
  orderIds?: number[];
  /** A flood: what it sent, and how that was answered. */
  waves?: SentWave[];
  /** Why it could not be caused, or what did not come back. */
  trouble?: string;
}

/** A period in which a gateway waited for a CPU, or the `client`'s event loop was blocked. */
export interface Stall extends Span {
  who: string;
}

export interface StoredOrder {
  id: number;
  account: number;
  key: string;
  cartRevision: string | null;
  status: OrderStatus;
  totalCents: number;
  lines: Line[];
  /** Its entries in the payment ledger under any of its keys, except those inserted by a fault. */
  charges: { amountCents: number; outcome: 'approved' | 'declined' }[];
}

/** The contents of Postgres after all orders have settled. */
export interface StoredData {
  orders: StoredOrder[];
  stock: { productId: number; available: number }[];
  audit: AuditReport['breaches'];
}

export interface History {
  format: typeof HISTORY_FORMAT;
  seed: number;
  minutes: number;
  browseLimit: number;
  /** The units that each product on sale began with. */
  supplied: { productId: number; units: number }[];
  /** What the steady buyers order. Missing in older histories, which had no such buyers. */
  stapleId?: number;
  /** Missing in older histories too. */
  drop?: { productId: number; perAccountLimit: number };
  /** From the start of the first round of faults to the end of the pause after the last. */
  storm: Span;
  ops: Op[];
  heard: OrderEvent[];
  faults: Fault[];
  /** Planned faults that were skipped because there was no network namespace. */
  skipped: PlannedFault[];
  stalls: Stall[];
  exits: { member: string; at: number }[];
  /** Session keys that were found without an expiry. */
  immortalKeys: string[];
  books: StoredData;
}
