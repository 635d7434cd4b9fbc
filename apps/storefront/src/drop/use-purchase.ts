/** An admitted shopper's orders of a drop's product, and a way to place one without the cart. */
import type { Line, Order, OrderPage, Receipt } from '@doorbuster/contracts';
import { useMutation, useQuery } from '@tanstack/react-query';
import { orderRetries } from '../api/checkout';
import { client, refetchQuery } from '../api/client';
import { call, get, type ApiError } from '../api/http';
import { POLL_MS } from '../live/facts';
import { stream, useLive } from '../live/live';

export interface Purchase {
  /** The product's orders among the account's newest, newest first. */
  orders: Order[];
  unitsBought: number;
  /** Why the last try failed, unless an order has appeared since. */
  error: ApiError | null;
  isReady: boolean;
  isPlacing: boolean;
  isRetrying: boolean;
  buy: (line: Line) => void;
  clearError: () => void;
}

interface Options {
  accountId: number | undefined;
  productId: number;
  /** Orders are read only after an admission, so that those who wait never reach checkout. */
  wasAdmitted: boolean;
  onSettled: () => void;
}

const isPending = ({ status }: Order): boolean => status === 'reserved';

export function usePurchase({ accountId, productId, wasAdmitted, onSettled }: Options): Purchase {
  const unitsIn = ({ items }: Order): number =>
    items.find((line) => line.productId === productId)?.quantity ?? 0;
  const hasPending = (orders: Order[] = []): boolean => orders.filter(unitsIn).some(isPending);

  const hasOrderEvents = stream.use()?.orders;
  const queryKey = ['orders', accountId, 'newest'];
  const newest = useQuery({
    queryKey,
    queryFn: async () => (await get<OrderPage>('/api/orders')).items,
    enabled: ({ state }) => wasAdmitted || hasPending(state.data),
    refetchInterval: ({ state }) =>
      hasPending(state.data) && (!hasOrderEvents || !!state.error) && POLL_MS,
    gcTime: 0,
  });
  useLive('showsOrders', hasPending(newest.data) || undefined);

  // The idempotency key names the order before this one. So it is the same after a second click, a
  // reload, or on another device, and it changes only when the page has seen a new order.
  const nextKey = `drop-${productId}-after-${newest.data?.[0]?.id ?? 0}`;
  const placing = useMutation({
    mutationFn: ({ line, key }: { line: Line; key: string }) =>
      call<Receipt>('POST', '/api/orders', { items: [line] }, { 'idempotency-key': key }),
    ...orderRetries,
    onSuccess: (receipt, { line }) => {
      const order = { ...receipt, placedAt: new Date().toISOString(), items: [line] };
      client.setQueryData<Order[]>(queryKey, (known = []) =>
        known.some(({ id }) => id === order.id) ? known : [order, ...known],
      );
    },
    onSettled: () => {
      void refetchQuery(queryKey);
      onSettled();
    },
  });

  const orders = newest.data?.filter(unitsIn) ?? [];
  const error = placing.variables?.key === nextKey ? placing.error : null;
  const listed = orders
    .filter(({ status }) => status !== 'declined')
    .reduce((sum, order) => sum + unitsIn(order), 0);
  return {
    orders,
    unitsBought: Math.max(listed, unitsBoughtAccordingTo(error)),
    error,
    isReady: !newest.isLoading,
    isPlacing: placing.isPending,
    isRetrying: placing.isPending && placing.failureCount > 0,
    buy: (line) => placing.mutate({ line, key: nextKey }),
    clearError: placing.reset,
  };
}

/** Checkout also counts the orders that are too old for the list. */
function unitsBoughtAccordingTo(error: ApiError | null): number {
  if (error?.problem.code !== 'limit-reached') return 0;
  return Number(error.problem.perAccountLimit) - Number(error.problem.unitsLeft);
}
