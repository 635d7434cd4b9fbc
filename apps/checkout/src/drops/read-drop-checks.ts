import { defineStatement, type Queryable } from '@doorbuster/service-kit';
import { DropChecks, type BoughtUnits, type DropTerms } from './drop-checks.js';

const sumBought = defineStatement<BoughtUnits>(
  'sum-bought-units',
  `SELECT account_id AS "accountId", product_id AS "productId", sum(quantity) AS units
   FROM orders, unnest(product_ids, quantities) AS line (product_id, quantity)
   WHERE account_id = ANY($1) AND product_ids && $2 AND product_id = ANY($2) AND status <> 'declined'
   GROUP BY account_id, product_id`,
);

/**
 * Call it after the stock rows are locked. Every order of a product needs that product's row, so no
 * other order can commit between this sum and our commit. Without drops it runs no statement.
 */
export async function readDropChecks(
  tx: Queryable,
  drops: ReadonlyMap<number, DropTerms>,
  accountIds: number[],
): Promise<DropChecks> {
  const bought = drops.size > 0 ? await sumBought(tx, accountIds, [...drops.keys()]) : [];
  return new DropChecks(drops, bought);
}
