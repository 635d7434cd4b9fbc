/** Keys in the `state` cluster that both a service and a lab name. Streams are named by their topics. */
export const cartKey = (accountId: number): string => `cart:${accountId}`;
export const checkoutLockKey = (accountId: number): string => `lock:checkout:${accountId}`;

export const browseLimitKey = (window: 'fixed' | 'sliding', client: string): string =>
  `limit:${window}:${client}`;

/** The client that a load test names with `X-Load-Client`. */
export const loadClient = (name: string): string => `load:${encodeURIComponent(name)}`;
