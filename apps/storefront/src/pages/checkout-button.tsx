import type { ReactNode } from 'react';
import { unitsOf } from '../cart/edits';
import { objectionsOf } from '../cart/objections';
import type { Till } from '../cart/use-till';

/** "Place order", or after a refusal the one click that answers it. That click never orders. */
export function CheckoutButton({ till }: { till: Till }): ReactNode {
  const changes = objectionsOf(till).map(({ change }) => change);
  if (changes.length > 0) {
    const isAnyLeft = changes.some(({ quantity }) => quantity !== 0);
    return (
      // With its own key, or "Place order" would inherit the focus and a second Enter would order.
      <button
        key="accept"
        className="button primary"
        autoFocus
        onClick={() => till.accept(changes)}
      >
        {till.checkout.error?.problem.code === 'price-changed'
          ? `Accept the new price${changes.length > 1 ? 's' : ''}`
          : isAnyLeft
            ? 'Keep what is left'
            : 'Remove what is sold out'}
      </button>
    );
  }
  return (
    <button
      className="button primary"
      disabled={till.lines.some(({ isValid }) => !isValid) || unitsOf(till.lines) === 0}
      // A field that lost the focus would be saved, and the page could change during the click.
      onMouseDown={(event) => event.preventDefault()}
      onClick={till.placeOrder}
    >
      {till.isPlacing ? 'Placing your order…' : 'Place order'}
    </button>
  );
}
