import type { Stock } from '@doorbuster/contracts';
import { useEffect } from 'react';
import type { Checkout } from '../api/checkout';
import { get } from '../api/http';
import { POLL_MS } from '../live/facts';

/** A cart can have 2,000 lines, and each one that is watched costs a request. */
const MAX_WATCHED = 10;

/** Forgets a `sold-out` refusal when one of its products has more stock than the refusal said. */
export function useRestock({ error, reset }: Checkout): void {
  useEffect(() => {
    if (error?.problem.code !== 'sold-out') return;
    const refused = (error.problem.items ?? []) as (Stock & { productId: number })[];
    let isCurrent = true;
    const timer = setInterval(() => {
      for (const { productId, available } of refused.slice(0, MAX_WATCHED)) {
        get<Stock>(`/api/products/${productId}/stock`).then(
          (stock) => isCurrent && stock.available > available && reset(),
          () => undefined,
        );
      }
    }, POLL_MS);
    return () => {
      isCurrent = false;
      clearInterval(timer);
    };
  }, [error, reset]);
}
