import type { Problem } from '@doorbuster/contracts';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useProduct } from '../api/products';
import { count } from '../format';
import { Warning } from '../parts/states';

const TITLES: Partial<Record<Problem['code'], string>> = {
  'not-open': 'A product is not on sale yet.',
  'not-admitted': 'It is not your turn to buy a product.',
  'limit-reached': 'That is more than one account may buy.',
};

export const isDropRefusal = ({ code }: Problem): boolean => code in TITLES;

type Details = Problem & { productId: number; perAccountLimit: number; unitsLeft: number };

/** Why a cart with a product in a drop was not ordered, and what the shopper can do. */
export function DropRefusal({ problem }: { problem: Problem }): ReactNode {
  const { code, productId, perAccountLimit, unitsLeft } = problem as Details;
  const product = (
    <Link href={`/products/${productId}`}>
      <bdi>{useProduct(productId).data?.name ?? `Product ${productId}`}</bdi>
    </Link>
  );
  return (
    <Warning title={TITLES[code]!}>
      {code === 'limit-reached' ? (
        <>
          The limit for {product} is {count(perAccountLimit)}, over all your orders.{' '}
          {unitsLeft > 0
            ? `You can buy ${count(unitsLeft)} more, so lower the quantity.`
            : 'You have reached it, so remove the product to order the rest.'}
        </>
      ) : (
        <>{product} is sold in a drop. Join the line on its page, or remove it to order the rest.</>
      )}{' '}
      This cart has not been ordered.
    </Warning>
  );
}
