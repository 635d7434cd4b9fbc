/** The statements on stock that orders, fulfilment and inventory share. */
import type { ProductPricing, StockLevel } from '@doorbuster/contracts';
import { defineStatement, type Queryable } from '@doorbuster/service-kit';
import type { DropTerms } from '../drops/drop-rules.js';

export const STOCK_COLUMNS = 'product_id AS "productId", available, version';

const lock = defineStatement<{ productId: number; available: number; drop: DropTerms | null }>(
  'lock-stock',
  `SELECT product_id AS "productId", available,
          (SELECT json_build_object('id', id, 'perAccountLimit', per_account_limit,
                                    'opensInMs', ceil(1000 * extract(epoch FROM opens_at - now())))
           FROM drops WHERE product_id = stock.product_id) AS drop
   FROM lock_stock($1, $2) AS stock`,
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
