/** What stands between a cart and its order, and the one click that clears it. */
import type { Cart } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import type { Checkout, Wanted } from '../api/cart';
import type { ApiError } from '../api/http';
import { count, money } from '../format';
import { Failure } from '../parts/states';

/** By product id. `quantity` is what to put in the cart, which also takes the current price. */
export type Objections = Map<number, { words: string; quantity: number }>;

/** A `sold-out` problem lists what is left, and a `price-changed` one the current prices. */
type Named = { productId: number; available?: number; priceCents?: number };

/** The lines that a refusal named, and that the shopper has not put right since. */
export function objectionsOf(error: ApiError | null, cart: Cart): Objections {
  const lines = new Map(cart.items.map((line) => [line.productId, line]));
  const objections: Objections = new Map();
  for (const { productId, available, priceCents } of (error?.problem.items ?? []) as Named[]) {
    const line = lines.get(productId);
    if (!line) continue;
    if (available !== undefined && available < line.quantity) {
      const words = available > 0 ? `Only ${count(available)} left` : 'Sold out';
      objections.set(productId, { words, quantity: available });
    } else if (priceCents !== undefined && priceCents !== line.priceCents) {
      objections.set(productId, { words: `Now ${money(priceCents)}`, quantity: line.quantity });
    }
  }
  return objections;
}

interface Props {
  checkout: Checkout;
  objections: Objections;
  onAccept: (lines: Wanted[]) => void;
}

export function CheckoutNews({ checkout, objections, onAccept }: Props): ReactNode {
  const { error, isPending, failureCount } = checkout;
  if (isPending && failureCount > 0) {
    return (
      <Warning title="The till is busy.">Still trying. You will not be charged twice.</Warning>
    );
  }
  if (error?.isPassing) {
    return (
      <Warning title="We could not tell whether your order went through.">
        Place it again: as long as this cart is unchanged, it is bought only once.
      </Warning>
    );
  }
  const code = error?.problem.code;
  if (code === 'cart-changed') {
    return <Warning title="Your cart was changed elsewhere.">Check it, and order again.</Warning>;
  }
  if (code !== 'sold-out' && code !== 'price-changed') return <Failure error={error} />;
  if (objections.size === 0) return null;

  const lines = [...objections].map(([productId, { quantity }]) => ({ productId, quantity }));
  const isAnyLeft = lines.some(({ quantity }) => quantity > 0);
  const [title, action] =
    code === 'sold-out'
      ? ['Someone was quicker.', isAnyLeft ? 'Keep what is left' : 'Remove what is sold out']
      : ['A price has changed.', `Accept the new price${lines.length > 1 ? 's' : ''}`];
  return (
    <>
      <Warning title={title}>Nothing has been ordered or charged.</Warning>
      <button className="button primary" autoFocus onClick={() => onAccept(lines)}>
        {action}
      </button>
    </>
  );
}

function Warning({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <p className="notice" data-tone="warn" role="alert">
      <b>{title}</b> {children}
    </p>
  );
}
