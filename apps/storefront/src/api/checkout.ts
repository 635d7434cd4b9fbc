import type { Receipt } from '@doorbuster/contracts';
import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { notifyOtherTabs } from '../cart/other-tabs';
import { awaitOrder } from '../live/live';
import { client, refetchQuery } from './client';
import { call, type ApiError } from './http';

const ORDER_RETRIES = 6;

/** Options for a mutation that places an order. Each retry must carry the same key. */
export const orderRetries = {
  retry: (failures: number, error: ApiError): boolean =>
    failures < ORDER_RETRIES && error.isRetryable,
  // Backoff with jitter, so that shoppers who were refused together do not retry together.
  retryDelay: (failures: number, error: ApiError): number =>
    error.retryAfterMs + Math.random() * 250 * 2 ** failures,
};

/** The order may or may not exist. */
export const isOutcomeUnknown = (error: ApiError): boolean =>
  error.isRetryable || error.problem.status >= 500;

export type Checkout = UseMutationResult<Receipt, ApiError, string>;

/**
 * Orders one revision of the cart. After a 503 the order may or may not exist, so a retry has to
 * carry the same Idempotency-Key. The revision is that key: it is random, new with every edit, and
 * the same after a second click, a reload, or in another tab.
 */
export function useCheckout(): Checkout {
  return useMutation({
    mutationFn: (cartRevision: string) =>
      call<Receipt>('POST', '/api/orders', { cartRevision }, { 'idempotency-key': cartRevision }),
    scope: { id: 'cart' }, // Edits wait for the outcome.
    ...orderRetries,
    onSuccess: ({ id }) => {
      awaitOrder(id);
      // Otherwise the next page would first show the list without this order, such as "No orders
      // yet".
      void client.resetQueries({ queryKey: ['orders'] });
    },
    onSettled: (receipt) => {
      // A bought cart must not stay on the screen while the next one is read.
      void (receipt ? client.resetQueries({ queryKey: ['cart'] }) : refetchQuery(['cart']));
      notifyOtherTabs();
    },
  });
}
