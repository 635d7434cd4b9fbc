import type { ReactNode } from 'react';
import { objectionsOf } from '../cart/objections';
import type { Till } from '../cart/use-till';
import { money } from '../format';
import { ProductRow } from '../parts/product-row';
import { Quantity } from '../parts/quantity';

export function CartLines({ till }: { till: Till }): ReactNode {
  const objections = objectionsOf(till);
  return (
    <ul className="panel rows">
      {till.lines.map(({ productId, quantity, priceCents, typed, isValid }) => {
        const objection = objections.find(({ change }) => change.productId === productId);
        const note = (
          <>
            {money(priceCents)} each
            <button className="plain" onClick={() => till.commit(productId, '0')}>
              Remove
            </button>
            {objection && (
              <span className="badge" data-tone="warn">
                {objection.words}
              </span>
            )}
          </>
        );
        return (
          <ProductRow key={productId} productId={productId} note={note}>
            <Quantity
              typed={typed}
              least={0}
              onType={(text) => till.type(productId, text)}
              onCommit={(text) => till.commit(productId, text)}
            />
            <b className="amount">{isValid ? money(quantity * priceCents) : '–'}</b>
          </ProductRow>
        );
      })}
    </ul>
  );
}
