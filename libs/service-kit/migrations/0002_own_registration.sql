-- Up Migration

-- An address in `replicas` is sent passwords and tokens. So only services may write there, which
-- `audit` is not, and each may register only itself.
REVOKE ALL ON replicas FROM PUBLIC;
GRANT SELECT, INSERT, UPDATE, DELETE ON replicas TO shop_service;

-- No process writes such a row, and it would never expire.
DELETE FROM replicas WHERE seen_at > clock_timestamp();

-- A service belongs to the role that its name starts with: `checkout` and `checkout-worker` belong
-- to `checkout`. Any role may remove or replace a row that is no longer in `live_replicas`, because
-- the address of a dead container is given to the next one.
--
-- Row-level security could do the same, but it would not say why it refuses, and it would stop
-- `pg_dump` for a role that may only read.
CREATE FUNCTION check_registration() RETURNS trigger
-- Otherwise a caller could put functions of its own in place of the built-in ones.
SET search_path = pg_catalog, pg_temp
LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP <> 'INSERT'
    AND split_part(OLD.service, '-', 1) <> current_user
    AND OLD.seen_at > now() - interval '10 seconds'
  THEN
    RAISE object_in_use USING MESSAGE = format('%s is registered to %s', OLD.url, OLD.service);
  END IF;
  IF TG_OP = 'DELETE' THEN
    RETURN OLD;
  END IF;

  IF split_part(NEW.service, '-', 1) <> current_user THEN
    RAISE insufficient_privilege USING MESSAGE = format(
      'The role %1$s may not register the service %2$s, only %1$s or %1$s-NAME', current_user, NEW.service);
  END IF;
  NEW.seen_at := least(NEW.seen_at, now());
  RETURN NEW;
END $$;

CREATE TRIGGER check_registration BEFORE INSERT OR UPDATE OR DELETE ON replicas
FOR EACH ROW WHEN (current_setting('is_superuser') = 'off') EXECUTE FUNCTION check_registration();
