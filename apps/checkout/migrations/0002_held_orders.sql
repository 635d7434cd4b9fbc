-- Up Migration

-- Orders whose charge payment has refused for good. While `decision` is null the order is reserved
-- and not in `unsettled`, so only an operator can move it. The row stays afterwards, for the audit.
CREATE TABLE held_orders (
  order_id bigint NOT NULL,
  charge_key text COLLATE "C" NOT NULL,
  reason text NOT NULL,
  held_at timestamptz NOT NULL DEFAULT now(),
  decision text CHECK (decision IN ('charge', 'decline')),
  PRIMARY KEY (order_id, charge_key)
);
CREATE UNIQUE INDEX undecided_orders ON held_orders (order_id) WHERE decision IS NULL;

-- It gives the order's next charge a new key.
ALTER TABLE unsettled ADD times_held integer NOT NULL DEFAULT 0;

-- A batch must not wait long for one product. See blocked-stock.ts.
ALTER FUNCTION lock_stock SET lock_timeout = '250ms';
