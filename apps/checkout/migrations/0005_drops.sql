-- Up Migration

-- What an account has bought is not stored here. It is summed from `orders`, so a declined order
-- gives its allowance back with no further write.
CREATE TABLE drops (
  id bigint GENERATED ALWAYS AS IDENTITY,
  product_id integer PRIMARY KEY,
  opens_at timestamptz NOT NULL,
  per_account_limit integer NOT NULL CHECK (per_account_limit > 0),
  admit_per_second integer NOT NULL CHECK (admit_per_second > 0),
  -- When the time or the limit last changed, under the stock row's lock. The audit judges later orders.
  rules_set_at timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- A statement sees the tables as they were when it began, even if it then waits for a lock. A volatile
-- function takes a new snapshot, so an order that waited for a change of the rules sees that change.
CREATE FUNCTION current_drops(ids integer[]) RETURNS SETOF drops
LANGUAGE plpgsql VOLATILE ROWS 1 AS $$
BEGIN
  RETURN QUERY SELECT * FROM drops WHERE product_id = ANY(ids);
END $$;
