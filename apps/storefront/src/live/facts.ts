/** Values that the event stream pushes. They are polled only if it does not deliver them. */
import type { ProductFigures, Stock } from '@doorbuster/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { client } from '../api/client';
import { get } from '../api/http';
import { reloadProduct } from '../api/products';
import { useIsWatched } from './live';

export const POLL_MS = 5000;
/** How long the stream has to deliver a value. After a broken connection it needs about 1 s. */
export const GRACE_MS = 1500;

// A value from an earlier visit to a page must not pass for the current one.
for (const event of ['price', 'stock', 'figures']) client.setQueryDefaults([event], { gcTime: 0 });

/**
 * Keeps the cached product's price current, and says whether the stream does that. An open stream
 * is not enough: while catalog is unavailable, it starts without a price.
 */
export function useLivePrice(id: number): boolean {
  const { data } = usePushed('price', id, () => reloadProduct(id));
  return useIsWatched(id) && isFromStream(data);
}

export function useStock(id: number): UseQueryResult<Stock> {
  return usePushed('stock', id, () => get<Stock>(`/api/products/${id}/stock`));
}

export function useFigures(id: number): UseQueryResult<ProductFigures> {
  return usePushed('figures', id, () => get<ProductFigures>(`/api/rankings/products/${id}`));
}

/** Only an event has `productId`. */
const isFromStream = (value?: object | null): boolean => !!value && 'productId' in value;

function usePushed<Value extends object | null>(
  event: string,
  id: number,
  read: () => Promise<Value>,
): UseQueryResult<Value> {
  const isWatched = useIsWatched(id);
  const [waitedFor, setWaitedFor] = useState<string>();
  const situation = `${id} ${isWatched}`;
  useEffect(() => {
    const timer = setTimeout(() => setWaitedFor(situation), GRACE_MS);
    return () => {
      clearTimeout(timer);
      setWaitedFor(undefined);
    };
  }, [situation]);

  return useQuery<Value>({
    queryKey: [event, id],
    queryFn: read,
    // A reply may be a second old and could have missed a change, so only an event stops the polls.
    enabled: ({ state: { data } }) => waitedFor === situation && !(isWatched && isFromStream(data)),
    refetchInterval: POLL_MS,
  });
}
