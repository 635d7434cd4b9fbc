import type { ReactNode } from 'react';
import { lineProblemsOf } from '../cart/line-problems';
import type { CartPageState } from '../cart/use-cart-page';
import { money } from '../format';
import { ProductRow } from '../parts/product-row';
import { Quantity } from '../parts/quantity';

export function CartLines({ page }: { page: CartPageState }): ReactNode {
  const problems = lineProblemsOf(page);
  return (
    <ul className="panel rows">
      {page.lines.map(({ productId, quantity, priceCents, typed, isValid }) => {
        const problem = problems.find(({ change }) => change.productId === productId);
        const note = (
          <>
            {money(priceCents)} each
            <button
              className="plain"
              onClick={({ currentTarget }) => {
                focusNeighbour(currentTarget.closest('li')!);
                page.commit(productId, '0');
              }}
            >
              Remove
            </button>
            {problem && (
              <span className="badge" data-tone="warn">
                {problem.label}
              </span>
            )}
          </>
        );
        return (
          <ProductRow key={productId} productId={productId} note={note}>
            <Quantity
              typed={typed}
              min={0}
              onType={(text) => page.type(productId, text)}
              onCommit={(text) => page.commit(productId, text)}
            />
            <b className="amount">{isValid ? money(quantity * priceCents) : '–'}</b>
          </ProductRow>
        );
      })}
    </ul>
  );
}

/** The focus would be lost with its row. It goes to a link, so that a second Enter removes nothing. */
function focusNeighbour(row: Element): void {
  const neighbour = row.nextElementSibling ?? row.previousElementSibling;
  (neighbour?.querySelector('a') ?? row.closest('main'))?.focus();
}
