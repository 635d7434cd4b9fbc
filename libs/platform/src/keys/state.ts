export const cartKey = (accountId: number): string => `cart:${accountId}`;
export const checkoutLock = (accountId: number): string => `checkout:${accountId}`;
/** Where `Locks` keeps a `checkoutLock`. */
export const checkoutLockKey = (accountId: number): string => `lock:${checkoutLock(accountId)}`;

/** The name of a drop's waiting room. `WaitingRooms` builds its keys from it. */
export const dropRoom = (dropId: number): string => `drop:${dropId}`;

export const browseLimitKey = (window: 'fixed' | 'sliding', client: string): string =>
  `limit:${window}:${client}`;

/** The client that a load test names with `X-Load-Client`. */
export const loadClient = (name: string): string => `load:${encodeURIComponent(name)}`;

/**
 * Bulkheads for the memory of a `state` node. Each kind of data stops growing when the node uses
 * this share of its `maxmemory`. The rest is kept for sessions, locks, limits and Streams.
 */
export const STATE_MEMORY_SHARES = {
  visitors: 0.5,
  largeCarts: 0.5,
  ordinaryCarts: 0.65,
  inboxMessages: 0.7,
  waitingRooms: 0.7,
  /** Ordinary carts, within a daily quota for each address. */
  cartsWithinQuota: 0.8,
  inboxes: 0.8,
} as const;
