import type { Account, Order, OrderPage } from '@doorbuster/contracts';
import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { nullIfSignedOut } from '../api/account';
import { overwrite } from '../api/client';
import { call, get } from '../api/http';
import { withQuery } from '../api/with-query';
import { restore } from '../cart/edits';
import { useCartEdit } from '../cart/use-cart';
import { count, money } from '../format';
import { stream, useLive } from '../live/live';
import { ProductRow } from '../parts/product-row';
import { SignedIn } from '../parts/sign-in';
import { LoadingOrError, Empty, Failure, ShowMore, Title } from '../parts/states';

const POLL_MS = 3000;
/** Each line that is shown costs a product lookup, and an order can have thousands. */
const FIRST_LINES = 10;

const STATUSES = {
  reserved: { tone: 'info', label: 'Reserved', description: 'Reserved for you. Taking payment…' },
  confirmed: { tone: 'good', label: 'Confirmed', description: 'Paid for, and all yours.' },
  declined: {
    tone: 'bad',
    label: 'Declined',
    description: 'Payment failed. You were not charged.',
  },
};

export function OrdersPage(): ReactNode {
  return (
    <>
      <Title>Your orders</Title>
      <SignedIn purpose="see your orders">{(account) => <Orders account={account} />}</SignedIn>
    </>
  );
}

function Orders({ account }: { account: Account }): ReactNode {
  useLive('showsOrders', true);
  const history = useInfiniteQuery({
    queryKey: ['orders', account.id],
    queryFn: ({ pageParam: cursor }) => get<OrderPage>(withQuery('/api/orders', { cursor })),
    initialPageParam: '',
    getNextPageParam: (page) => page.nextCursor,
    refetchInterval: !stream.use()?.orders && POLL_MS,
  });
  const signOut = useMutation({
    mutationFn: () => call('POST', '/api/auth/logout').catch(nullIfSignedOut),
    onSuccess: () => overwrite(['account'], null),
  });
  const orders = history.data?.pages.flatMap((page) => page.items);

  return (
    <section className="stack column">
      <div className="spread">
        <h1>Your orders</h1>
        <p className="muted">
          <bdi>{account.email}</bdi> ·{' '}
          <button className="plain" onClick={() => signOut.mutate()}>
            Sign out
          </button>
        </p>
      </div>
      <Failure error={signOut.error} />
      {orders?.map((order) => (
        <OrderCard key={order.id} order={order} />
      ))}
      {orders?.length === 0 && !history.hasNextPage && (
        <Empty title="No orders yet">
          <p className="muted">They appear here, and update by themselves.</p>
          <Link href="/" className="button primary">
            See the drop
          </Link>
        </Empty>
      )}
      {orders ? <ShowMore query={history} /> : <LoadingOrError query={history} />}
    </section>
  );
}

function OrderCard({ order }: { order: Order }): ReactNode {
  const { tone, label, description } = STATUSES[order.status];
  const [, navigate] = useLocation();
  const edit = useCartEdit();
  const [isExpanded, setExpanded] = useState(order.items.length <= FIRST_LINES);
  const lines = isExpanded ? order.items : order.items.slice(0, FIRST_LINES);
  const placedAt = new Date(order.placedAt);

  return (
    <article className="panel stack">
      <div className="spread">
        <div className="spread">
          <h2>Order {order.id}</h2>
          <span className="badge" data-tone={tone}>
            {label}
          </span>
        </div>
        <time className="muted" dateTime={order.placedAt}>
          {placedAt.toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}
        </time>
      </div>
      <ul className="rows">
        {lines.map(({ productId, quantity, priceCents }) => (
          <ProductRow
            key={productId}
            productId={productId}
            note={`${count(quantity)} × ${money(priceCents)}`}
          />
        ))}
      </ul>
      {!isExpanded && (
        <button className="button more" onClick={() => setExpanded(true)}>
          Show all {count(order.items.length)} lines
        </button>
      )}
      <div className="spread">
        <p>
          <span className="muted">{description}</span>{' '}
          {order.status === 'declined' && (
            <button
              className="plain"
              disabled={edit.isPending}
              onClick={() =>
                edit.mutate(restore(order.items), { onSuccess: () => navigate('/cart') })
              }
            >
              Put it back in the cart
            </button>
          )}
        </p>
        <b className="amount">{money(order.totalCents)}</b>
      </div>
      <Failure error={edit.error} />
    </article>
  );
}
