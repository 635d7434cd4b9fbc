import type { Order, Product } from '@doorbuster/contracts';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { isOutcomeUnknown } from '../api/checkout';
import { money } from '../format';
import { parseQuantity, Quantity } from '../parts/quantity';
import { Failure, Warning } from '../parts/states';
import type { Purchase } from './use-purchase';

const OUTCOMES = {
  reserved: { tone: 'info', words: 'is reserved for you. Taking payment…' },
  confirmed: { tone: 'good', words: 'is confirmed. It is paid for, and all yours.' },
  declined: { tone: 'bad', words: 'was declined. Payment failed, and you were not charged.' },
};

/** The page shows these refusals as a new state, or explains them better than checkout can. */
const REFUSALS: Record<string, string> = {
  'not-open': 'The drop has not opened.',
  'not-admitted': 'It was not your turn any more.',
  'limit-reached': 'With your earlier orders, that was more than the limit.',
  'sold-out': 'There was not enough stock left.',
  'price-changed': 'The price has changed.',
};

export function BuyNow(props: { product: Product; max: number; purchase: Purchase }): ReactNode {
  const { product, max, purchase } = props;
  const { id: productId, priceCents } = product;
  const [typed, setTyped] = useState('1');
  const quantity = max === 1 ? 1 : parseQuantity(typed, 1, max);
  const verb = purchase.orders[0]?.status === 'declined' ? 'Try again' : 'Buy now';

  return (
    <fieldset className="buy" disabled={purchase.isPlacing}>
      {max > 1 && <Quantity typed={typed} min={1} max={max} onType={setTyped} />}
      <button
        className="button primary"
        disabled={!quantity || !purchase.isReady}
        onClick={() => quantity && purchase.buy({ productId, quantity, priceCents })}
      >
        {purchase.isPlacing
          ? 'Placing your order…'
          : `${verb}${quantity ? ` for ${money(quantity * priceCents)}` : ''}`}
      </button>
    </fieldset>
  );
}

export function OrderOutcome({ order: { id, status, totalCents } }: { order: Order }): ReactNode {
  const { tone, words } = OUTCOMES[status];
  return (
    <p className="notice" data-tone={tone}>
      <Link href="/orders">Order {id}</Link> for {money(totalCents)} {words}
    </p>
  );
}

export function PurchaseProblem({ purchase }: { purchase: Purchase }): ReactNode {
  const { error, isRetrying } = purchase;
  if (isRetrying) {
    return (
      <Warning title="Checkout is busy.">Still trying. You will not be charged twice.</Warning>
    );
  }
  if (!error) return null;
  if (isOutcomeUnknown(error)) {
    return (
      <Warning title="We could not tell whether your order went through.">
        Look at <Link href="/orders">your orders</Link>, or try again: it is bought only once.
      </Warning>
    );
  }
  const refusal = REFUSALS[error.problem.code];
  return refusal ? (
    <Warning title={refusal}>Nothing was ordered.</Warning>
  ) : (
    <Failure error={error} />
  );
}
