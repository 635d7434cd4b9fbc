import type { Drop, DropList as Drops } from '@doorbuster/contracts';
import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { explained, type AdminApi } from '../api/admin';
import { withQuery } from '../api/with-query';
import { count, dateAndTime } from '../format';
import { POLL_MS } from '../live/facts';
import { ProductRow } from '../parts/product-row';
import { Failure, Loading } from '../parts/states';

/** A token that is being typed is not sent at each keystroke. */
const TYPING_PAUSE_MS = 400;

const STATES = {
  scheduled: { tone: 'info', label: 'Scheduled' },
  open: { tone: 'good', label: 'Open' },
  'sold-out': { tone: 'bad', label: 'Sold out' },
};

export function useDropList(admin: AdminApi, mayBeAdmin: boolean): UseQueryResult<Drop[]> {
  const [token, setToken] = useState(admin.token);
  useEffect(() => {
    const timer = setTimeout(() => setToken(admin.token), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [admin.token]);

  return useQuery({
    queryKey: ['drops', token],
    queryFn: async () => (await admin.call<Drops>('GET', '/drops')).items,
    enabled: mayBeAdmin && token === admin.token,
    refetchInterval: ({ state: { error } }) => (!error || error.isRetryable) && POLL_MS,
    gcTime: 0, // Its key holds the token.
  });
}

export function DropList({ query }: { query: UseQueryResult<Drop[]> }): ReactNode {
  const { data: drops, error, isLoading } = query;
  return (
    <section className="panel stack" aria-label="All drops">
      <h2>All drops</h2>
      <Failure error={explained(error)} />
      {isLoading && <Loading />}
      {!drops && !error && !isLoading && <p className="muted">Only an admin can see them.</p>}
      {drops?.length === 0 && <p className="muted">No product has a drop.</p>}
      {!!drops?.length && (
        <ul className="rows">
          {drops.map((drop) => (
            <DropRow key={drop.id} drop={drop} />
          ))}
        </ul>
      )}
    </section>
  );
}

function DropRow({ drop }: { drop: Drop }): ReactNode {
  const { productId, opensAt, perAccountLimit, available, waiting } = drop;
  const { tone, label } = STATES[drop.state];
  const note = [
    dateAndTime(opensAt),
    `limit ${count(perAccountLimit)}`,
    `${count(available)} in stock`,
    `${count(waiting)} in line`,
  ];
  return (
    <ProductRow productId={productId} note={note.join(' · ')}>
      <span className="badge" data-tone={tone}>
        {label}
      </span>
      <Link
        href={withQuery('/admin', { product: String(productId) })}
        aria-label={`Change the drop of product ${productId}`}
      >
        Change
      </Link>
    </ProductRow>
  );
}
