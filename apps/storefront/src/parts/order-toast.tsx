import { useEffect, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useAccount } from '../api/account';
import { money } from '../format';
import { settledOrder } from '../live/live';

const dismissToast = (): void => settledOrder.update(() => null);

const SHOWN_MS = 10_000;

/** Says on any page that an order has been confirmed or declined. */
export function OrderToast(): ReactNode {
  const order = settledOrder.use();
  useEffect(() => {
    const timer = setTimeout(dismissToast, SHOWN_MS);
    return () => clearTimeout(timer);
  }, [order]);
  // It is not for the next person at this browser.
  const accountId = useAccount().data?.id;
  useEffect(() => dismissToast, [accountId]);

  return (
    <div className="toast" role="status">
      {order && (
        <p className="notice" data-tone={order.status === 'confirmed' ? 'good' : 'bad'}>
          <Link href="/orders">Order {order.id}</Link> for {money(order.totalCents)} is{' '}
          <b>{order.status}</b>
          <button className="plain" onClick={dismissToast}>
            Dismiss
          </button>
        </p>
      )}
    </div>
  );
}
