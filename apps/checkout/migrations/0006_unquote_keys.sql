-- Up Migration

-- The gateway removes the quotes around an Idempotency-Key, so a retry must find its order without
-- them. If an account used both forms, the retry gets the unquoted key's order, and never a new one.
UPDATE orders quoted SET idempotency_key = btrim(idempotency_key, '"')
WHERE idempotency_key ~ '^"[^"]+"$' AND NOT EXISTS (
  SELECT FROM orders
  WHERE account_id = quoted.account_id AND idempotency_key = btrim(quoted.idempotency_key, '"')
);
