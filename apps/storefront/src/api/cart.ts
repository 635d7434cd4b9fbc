import type { Cart, Line, Receipt } from '@doorbuster/contracts';
import { skipToken, useMutation, useQuery } from '@tanstack/react-query';
import type { UseMutationResult, UseQueryResult } from '@tanstack/react-query';
import { useAccount } from './account';
import { client, overwrite, readAgain } from './client';
import { call, get, type ApiError } from './http';

const ORDER_RETRIES = 6;

export type Wanted = Pick<Line, 'productId' | 'quantity'>;

/** The key names the account, so that the next person at this browser never sees the last one's. */
export function useCart(): UseQueryResult<Cart> {
  const accountId = useAccount().data?.id;
  return useQuery({
    queryKey: ['cart', accountId],
    queryFn: accountId ? () => get<Cart>('/api/cart') : skipToken,
  });
}

async function putLines(lines: Wanted[]): Promise<Cart | undefined> {
  let cart: Cart | undefined;
  for (const { productId, quantity } of lines) {
    cart = await call('PUT', `/api/cart/items/${productId}`, { quantity });
  }
  return cart;
}

/** Adds to what the cart holds now, which another tab may have changed. */
export async function addToCart(lines: Wanted[]): Promise<Cart | undefined> {
  const { items } = await get<Cart>('/api/cart');
  const held = new Map(items.map(({ productId, quantity }) => [productId, quantity]));
  return putLines(
    lines.map((line) => ({ ...line, quantity: line.quantity + (held.get(line.productId) ?? 0) })),
  );
}

export type CartEdit = UseMutationResult<Cart | undefined, ApiError, Wanted[]>;

/** Sets quantities, unless it is given another `edit`. Each line takes the current price. */
export function useCartEdit(edit = putLines): CartEdit {
  const accountId = useAccount().data?.id;
  return useMutation({
    mutationFn: edit,
    scope: { id: 'cart' }, // One at a time, in the order of the clicks.
    onSuccess: (cart) => overwrite(['cart', accountId], cart),
    onError: () => void readAgain(['cart']),
  });
}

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
    retry: (failures, error) => failures < ORDER_RETRIES && error.isPassing,
    // With jitter, so that a crowd which was refused together does not return together.
    retryDelay: (failures, error) => error.retryAfterMs + Math.random() * 250 * 2 ** failures,
    // Or the next page would first show the list without this order, such as "No orders yet".
    onSuccess: () => void client.resetQueries({ queryKey: ['orders'] }),
    onSettled: () => void readAgain(['cart']),
  });
}
