-- Up Migration

-- What an account has bought is not stored here. It is summed from `orders`, so a declined order
-- gives its allowance back with no further write.
CREATE TABLE drops (
  id bigint GENERATED ALWAYS AS IDENTITY,
  product_id integer PRIMARY KEY,
  opens_at timestamptz NOT NULL,
  per_account_limit integer NOT NULL CHECK (per_account_limit > 0),
  admit_per_second integer NOT NULL CHECK (admit_per_second > 0)
);
