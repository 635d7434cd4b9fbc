/** What checkout keeps in the `state` cluster, and for how long. Its Streams are in the contracts. */
export { cartKey, checkoutLock, dropRoom } from '@doorbuster/platform/keys';

export const CART_TTL_MS = 30 * 24 * 60 * 60_000;

/** The lease of a `checkoutLock`. It equals the gateway's timeout for an order. */
export const CHECKOUT_LOCK_LEASE_MS = 2000;

/** Counts the cart lines that one network address adds while a node is low on memory. */
export const cartQuotaKey = (network: string): string => `limit:cart-lines:${network}`;
export const CART_QUOTA_WINDOW_MS = 24 * 60 * 60_000;
