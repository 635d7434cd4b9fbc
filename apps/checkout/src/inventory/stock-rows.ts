/** The statements on stock that orders, fulfilment and inventory share. */
import type { ProductPricing, StockLevel } from '@doorbuster/contracts';
import { defineStatement, type Queryable } from '@doorbuster/service-kit';
import type { DropTerms } from '../drops/drop-checks.js';

export const STOCK_COLUMNS = 'product_id AS "productId", available, version';

const lock = defineStatement<{ productId: number; available: number; drop: DropTerms | null }>(
  'lock-stock',
  `WITH locked AS (SELECT product_id, available FROM lock_stock($1, $2))
   SELECT product_id AS "productId", available, drop
   FROM locked LEFT JOIN (
     SELECT product_id, json_build_object('id', id, 'perAccountLimit', per_account_limit,
                                          'opensInMs', ceil(1000 * extract(epoch FROM opens_at - now()))) AS drop
     FROM current_drops(ARRAY(SELECT product_id FROM locked))
   ) AS terms USING (product_id)`,
);

const move = defineStatement<StockLevel>(
  'move-stock',
  `UPDATE stock SET available = available + units, version = version + 1
   FROM unnest($1::integer[], $2::bigint[]) AS moved (id, units) WHERE product_id = id
   RETURNING ${STOCK_COLUMNS}`,
);

/** Locks the stock rows until the transaction ends. Returns their units, and their drops if any. */
export async function lockStock(
  tx: Queryable,
  products: readonly Pick<ProductPricing, 'productId' | 'openingStock'>[],
): Promise<{ available: Map<number, number>; drops: Map<number, DropTerms> }> {
  const ids = products.map(({ productId }) => productId);
  const openingStocks = products.map(({ openingStock }) => openingStock);
  const rows = await lock(tx, ids, openingStocks);
  return {
    available: new Map(rows.map(({ productId, available }) => [productId, available])),
    drops: new Map(
      rows.filter(({ drop }) => drop).map(({ productId, drop }) => [productId, drop!]),
    ),
  };
}

/** Takes units for orders (negative) or returns them (positive). Lock the rows first. */
export function adjustStock(
  tx: Queryable,
  units: ReadonlyMap<number, number>,
): Promise<StockLevel[]> {
  return move(tx, [...units.keys()], [...units.values()]);
}
