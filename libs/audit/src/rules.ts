/**
 * The invariants that the tables of checkout and payment must satisfy at every moment. Each query
 * returns one row, with a `detail`, for each violation. The rules calculate from the orders
 * themselves, and trust neither a running total nor a constraint.
 */
import { ORDER_CHARGE_PREFIX } from '@doorbuster/contracts';

/** Orders with the key of their charge. One that an operator has declined has none. */
const CHARGED_ORDERS = `(
  SELECT orders.*, CASE WHEN declined THEN NULL
                        WHEN recharges > 0 THEN format('${ORDER_CHARGE_PREFIX}%s-%s', id, recharges + 1)
                        ELSE '${ORDER_CHARGE_PREFIX}' || id END AS charge_key
  FROM checkout.orders LEFT JOIN (
    SELECT order_id, count(*) FILTER (WHERE decision = 'charge') AS recharges, bool_or(decision = 'decline') AS declined
    FROM checkout.held_orders GROUP BY order_id) AS decided ON order_id = id
) AS orders`;

/** Other charges that had an order's key first, and that an operator has seen. */
const KNOWN_CONFLICTS = `
  SELECT key FROM checkout.held_orders JOIN checkout.orders ON id = order_id JOIN payment.charges ON key = charge_key
  WHERE decision IS NOT NULL AND (orders.account_id, total_cents) <> (charges.account_id, amount_cents)`;

const unitsIn = (statuses: string): string =>
  `(SELECT product_id, sum(quantity) AS ordered FROM checkout.order_lines
    WHERE status IN (${statuses}) GROUP BY product_id) AS counted`;

const repeatsOf = (column: string): string =>
  `SELECT format('Orders %s of account %s share the ${column} %L',
                 string_agg(id::text, ', ' ORDER BY id), account_id, ${column}) AS detail
   FROM checkout.orders WHERE ${column} IS NOT NULL
   GROUP BY account_id, ${column} HAVING count(*) > 1`;

export const rules = {
  'no-order-is-held': `
    SELECT format('Order %s is held: %s. Run: doorbuster held-orders', order_id, reason) AS detail
    FROM checkout.held_orders WHERE decision IS NULL ORDER BY order_id`,

  'stock-balances': `
    SELECT format('Product %s: %s units supplied, but %s available and %s in orders',
                  product_id, coalesce(supplied, 0), coalesce(available, 0), coalesce(ordered, 0)) AS detail
    FROM checkout.stock FULL JOIN ${unitsIn(`'reserved', 'confirmed'`)} USING (product_id)
    WHERE supplied IS NULL OR available < 0 OR supplied <> available + coalesce(ordered, 0)`,

  'sales-add-up': `
    SELECT format('Product %s: %s units counted as sold, but %s in confirmed orders',
                  product_id, coalesce(units, 0), coalesce(ordered, 0)) AS detail
    FROM checkout.sales FULL JOIN ${unitsIn(`'confirmed'`)} USING (product_id)
    WHERE units IS DISTINCT FROM ordered`,

  'backlog-is-complete': `
    SELECT format('Order %s is %s, but is %s the backlog', coalesce(id, order_id), coalesce(status, 'unknown'),
                  CASE WHEN order_id IS NULL THEN 'not in' ELSE 'in' END) AS detail
    FROM checkout.orders FULL JOIN (
      SELECT order_id FROM checkout.unsettled UNION SELECT order_id FROM checkout.held_orders WHERE decision IS NULL
    ) AS waiting ON order_id = id
    WHERE (status = 'reserved') IS DISTINCT FROM (order_id IS NOT NULL) OR id IS NULL`,

  'one-order-a-key': repeatsOf('idempotency_key'),
  'one-order-a-cart': repeatsOf('cart_revision'),

  'total-matches-lines': `
    SELECT format('Order %s has a total of %s cents, but its lines add up to %s', id, total_cents, cents) AS detail
    FROM checkout.orders, LATERAL (
      SELECT sum(quantity::numeric * price) AS cents FROM unnest(quantities, prices_cents) AS line (quantity, price)
    ) AS summed
    WHERE total_cents IS DISTINCT FROM cents`,

  'status-matches-charge': `
    SELECT format('Order %s is %s, but its charge is %s', id, status, coalesce(outcome, 'missing')) AS detail
    FROM ${CHARGED_ORDERS} LEFT JOIN payment.charges ON key = charge_key
    WHERE (status = 'confirmed' AND outcome IS DISTINCT FROM 'approved')
       OR (status = 'declined' AND charge_key IS NOT NULL AND outcome IS DISTINCT FROM 'declined')`,

  'charge-matches-order': `
    SELECT format('Charge %s asks account %s for %s cents, but ', key, charges.account_id, amount_cents)
           || CASE WHEN id IS NULL THEN 'has no order'
                   ELSE format('its order is for account %s and %s cents', orders.account_id, total_cents) END AS detail
    FROM payment.charges LEFT JOIN ${CHARGED_ORDERS} ON key = charge_key
    WHERE starts_with(key, '${ORDER_CHARGE_PREFIX}') AND key NOT IN (${KNOWN_CONFLICTS})
      AND (orders.account_id, total_cents) IS DISTINCT FROM (charges.account_id, amount_cents)`,
};

/** An earlier order was placed under other rules, or under none. A deleted drop is not judged. */
const UNDER_THE_RULES = 'placed_at > rules_set_at';
const LINES_IN_DROPS = `
  checkout.orders, unnest(product_ids, quantities) AS line (product_id, quantity)
  JOIN checkout.drops USING (product_id)`;

export const dropRules = {
  'drop-opens-on-time': `
    SELECT format('Order %s was placed at %s, but the drop of product %s opens at %s',
                  orders.id, placed_at, product_id, opens_at) AS detail
    FROM ${LINES_IN_DROPS} WHERE ${UNDER_THE_RULES} AND placed_at < opens_at ORDER BY orders.id`,

  // Earlier orders use up the allowance, but are no violation until another order adds to them.
  'drop-limit-holds': `
    SELECT format('Account %s has %s units of product %s, but its drop allows %s',
                  account_id, sum(quantity), product_id, per_account_limit) AS detail
    FROM ${LINES_IN_DROPS} WHERE status <> 'declined'
    GROUP BY account_id, product_id, per_account_limit
    HAVING sum(quantity) > per_account_limit AND bool_or(${UNDER_THE_RULES})`,
};
