-- Up Migration

-- All revisions of a cart start with its id. Only one of them can be bought, even if a tab edits
-- the cart and orders it again while the first order is still in flight.
-- The id is first so that lookups need not name the account. If they did, a plan made for a small
-- table could read all orders of the account through another index.
DROP INDEX one_order_a_cart;
CREATE UNIQUE INDEX one_order_a_cart ON orders (left(cart_revision, 18), account_id)
WHERE cart_revision IS NOT NULL;
