-- Up Migration

-- What "Put everything back" in the control room must undo. A row is written before the first
-- change, is not replaced by later ones, and is deleted when the change has been undone.
CREATE TABLE earlier_settings (
  name text PRIMARY KEY,
  -- Null if the setting had its default.
  value text
);

CREATE TABLE earlier_slot_owners (
  cluster text NOT NULL,
  slot integer NOT NULL,
  -- The owner and its replicas, because a failover gives the slot to one of them.
  node_ids text[] NOT NULL,
  PRIMARY KEY (cluster, slot)
);
