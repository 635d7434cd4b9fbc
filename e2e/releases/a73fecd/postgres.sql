SET default_transaction_read_only = off;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
CREATE ROLE audit;
ALTER ROLE audit WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:7VIN9oli5LdEPQOjg0nyFA==$F4QnWsXjSpyD3jTIrYP8PO3bRMGgQIa+k5e/A+KVW9U=:YnhzJjJa6+N/0OumTg1KGUTrdXYo07W07xh1jPA0N9A=';
CREATE ROLE auth;
ALTER ROLE auth WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:ByoIaUD8++a5LoadoySq4A==$5sBqaB9VxbhICXGDaPUqMy3jKT8pA4Hhsp8FEKqEm50=:yx/Mlq9iicFQm/ZzGla1bsglJNB8Idsrhs5UbaroG+k=';
CREATE ROLE catalog;
ALTER ROLE catalog WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:9xwZYb1MAcfauTK78rnmIg==$wx0dwVE5tHe6IM1dCzDkpjXQkQe6yqLNzXICF5ZitEw=:cejaeBu9CgceJaS1IXvDteECCl0LUfzvH/hk9tU8KxA=';
CREATE ROLE checkout;
ALTER ROLE checkout WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:pmtcO4vyODpo7v5jDc96WA==$FpsWLO5Gaa1StjaixmciGXBaUVrGkubaheACnNJMQBE=:UUBywNsEr372t65MZ7z2kVBQTgZWN4jowEWiqeKnEaw=';
CREATE ROLE control;
ALTER ROLE control WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:csOettK0lbo0mt0sFC45kQ==$RnIooZqr3E1dnuOq7Z12yX65aJ3LaKEw4pH1ozbOHIE=:d31AJFhycpIfAbIpfmQlcHu4dCfJ2jCaG/385D2WBZc=';
CREATE ROLE gateway;
ALTER ROLE gateway WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:OnAQgnC8mba29l5PpU449A==$3SCUx0CyiU3OUiNBSx5fiXQCLuY5GWodY6mzn/mIoJA=:yWXlPsR6pv8PtfJu1HAvGD+xJkGDjfotrgVDH+d1Z28=';
CREATE ROLE notification;
ALTER ROLE notification WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:PpC1iEyG5xl6RbndWoPAzQ==$YamFiROJY4OtxJ41HeR1GhJ7ROg8zil0EAA9h8lQOPI=:iRRToFAWB6GRaOi8b94uYSGlqCl8yJ9n6+0x8YWDlAM=';
CREATE ROLE payment;
ALTER ROLE payment WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:21zH9Qzy/zjjTH5I7b5kxA==$D1YwHKmqHy3W8kLDoEhbk7o5GHMfaHIzbxHNykgH5lY=:HwFkajnfo8Jd/xQrXtJKbmXdN19BhgqA5mTGjX6BNsQ=';
CREATE ROLE ranking;
ALTER ROLE ranking WITH NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS PASSWORD 'SCRAM-SHA-256$4096:IzyRqO3zP9KRIaOVUTZAGQ==$C/DH+hakX6e28ZIMETNQ2SKfwt2LB4FO9jFcdnNb/28=:jo0ZC04ne7ir42M/Mn6PyqCyczVWtjufa1RwDNtOfj4=';
ALTER ROLE auth SET search_path TO 'auth', 'public';
ALTER ROLE catalog SET search_path TO 'catalog', 'public';
ALTER ROLE checkout SET search_path TO 'checkout', 'public';
ALTER ROLE checkout SET enable_seqscan TO 'off';
ALTER ROLE checkout SET enable_hashjoin TO 'off';
ALTER ROLE checkout SET enable_mergejoin TO 'off';
ALTER ROLE checkout SET jit TO 'off';
ALTER ROLE control SET search_path TO 'platform', 'public';
ALTER ROLE payment SET search_path TO 'payment', 'public';
ALTER ROLE payment SET enable_seqscan TO 'off';
ALTER ROLE payment SET jit TO 'off';
GRANT auth TO postgres GRANTED BY postgres;
GRANT catalog TO postgres GRANTED BY postgres;
GRANT checkout TO postgres GRANTED BY postgres;
GRANT control TO postgres GRANTED BY postgres;
GRANT payment TO postgres GRANTED BY postgres;
GRANT pg_read_all_stats TO control GRANTED BY postgres;
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA auth;
ALTER SCHEMA auth OWNER TO auth;
CREATE SCHEMA catalog;
ALTER SCHEMA catalog OWNER TO catalog;
CREATE SCHEMA checkout;
ALTER SCHEMA checkout OWNER TO checkout;
CREATE SCHEMA payment;
ALTER SCHEMA payment OWNER TO payment;
CREATE SCHEMA platform;
ALTER SCHEMA platform OWNER TO control;
CREATE EXTENSION IF NOT EXISTS pg_stat_statements WITH SCHEMA public;
COMMENT ON EXTENSION pg_stat_statements IS 'track planning and execution statistics of all SQL statements executed';
CREATE FUNCTION catalog.words_of(text) RETURNS tsvector
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN strip(to_tsvector('english'::regconfig, $1));
ALTER FUNCTION catalog.words_of(text) OWNER TO catalog;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE checkout.stock (
    product_id integer NOT NULL,
    available bigint NOT NULL,
    supplied bigint NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    CONSTRAINT stock_available_check CHECK ((available >= 0))
)
WITH (fillfactor='70');
ALTER TABLE checkout.stock OWNER TO checkout;
CREATE FUNCTION checkout.lock_stock(ids integer[], opening_stocks bigint[]) RETURNS SETOF checkout.stock
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO stock (product_id, available, supplied)
  SELECT id, units, units FROM unnest(ids, opening_stocks) AS opening (id, units)
  WHERE NOT EXISTS (SELECT FROM stock WHERE product_id = id)
  ORDER BY id
  ON CONFLICT DO NOTHING;
  RETURN QUERY SELECT * FROM stock WHERE product_id = ANY(ids) ORDER BY product_id FOR UPDATE;
END $$;
ALTER FUNCTION checkout.lock_stock(ids integer[], opening_stocks bigint[]) OWNER TO checkout;
CREATE TABLE auth.accounts (
    id integer NOT NULL,
    email text NOT NULL,
    password_hash text,
    role text DEFAULT 'shopper'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT accounts_role_check CHECK ((role = ANY (ARRAY['shopper'::text, 'admin'::text])))
);
ALTER TABLE auth.accounts OWNER TO auth;
ALTER TABLE auth.accounts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME auth.accounts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE auth.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    run_on timestamp without time zone NOT NULL
);
ALTER TABLE auth.migrations OWNER TO auth;
CREATE SEQUENCE auth.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE auth.migrations_id_seq OWNER TO auth;
ALTER SEQUENCE auth.migrations_id_seq OWNED BY auth.migrations.id;
CREATE TABLE catalog.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    run_on timestamp without time zone NOT NULL
);
ALTER TABLE catalog.migrations OWNER TO catalog;
CREATE SEQUENCE catalog.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE catalog.migrations_id_seq OWNER TO catalog;
ALTER SEQUENCE catalog.migrations_id_seq OWNED BY catalog.migrations.id;
CREATE TABLE catalog.outbox (
    id bigint NOT NULL,
    message jsonb NOT NULL,
    due_at timestamp with time zone NOT NULL
);
ALTER TABLE catalog.outbox OWNER TO catalog;
ALTER TABLE catalog.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME catalog.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE catalog.products (
    id integer NOT NULL,
    name text NOT NULL,
    description text NOT NULL,
    category text NOT NULL,
    price_cents integer NOT NULL,
    opening_stock integer DEFAULT 0 NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    name_words tsvector NOT NULL,
    words tsvector NOT NULL,
    CONSTRAINT products_price_cents_check CHECK ((price_cents >= 0))
);
ALTER TABLE catalog.products OWNER TO catalog;
ALTER TABLE catalog.products ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME catalog.products_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE checkout.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    run_on timestamp without time zone NOT NULL
);
ALTER TABLE checkout.migrations OWNER TO checkout;
CREATE SEQUENCE checkout.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE checkout.migrations_id_seq OWNER TO checkout;
ALTER SEQUENCE checkout.migrations_id_seq OWNED BY checkout.migrations.id;
CREATE TABLE checkout.orders (
    id bigint NOT NULL,
    account_id bigint NOT NULL,
    idempotency_key text NOT NULL COLLATE pg_catalog."C",
    cart_revision text COLLATE pg_catalog."C",
    status text DEFAULT 'reserved'::text NOT NULL,
    total_cents bigint NOT NULL,
    product_ids integer[] NOT NULL,
    quantities integer[] NOT NULL,
    prices_cents integer[] NOT NULL,
    placed_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT orders_status_check CHECK ((status = ANY (ARRAY['reserved'::text, 'confirmed'::text, 'declined'::text]))),
    CONSTRAINT orders_total_cents_check CHECK (((total_cents >= 0) AND (total_cents <= '9007199254740991'::bigint)))
)
WITH (fillfactor='70');
ALTER TABLE checkout.orders OWNER TO checkout;
CREATE VIEW checkout.order_lines AS
 SELECT orders.id AS order_id,
    orders.status,
    line.product_id,
    line.quantity,
    line.price_cents
   FROM checkout.orders,
    LATERAL UNNEST(orders.product_ids, orders.quantities, orders.prices_cents) line(product_id, quantity, price_cents);
ALTER TABLE checkout.order_lines OWNER TO checkout;
ALTER TABLE checkout.orders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME checkout.orders_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE checkout.outbox (
    id bigint NOT NULL,
    message json NOT NULL,
    due_at timestamp with time zone NOT NULL
);
ALTER TABLE checkout.outbox OWNER TO checkout;
ALTER TABLE checkout.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME checkout.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE checkout.sales (
    product_id integer NOT NULL,
    units bigint NOT NULL,
    day date NOT NULL,
    units_that_day bigint NOT NULL
)
WITH (fillfactor='70');
ALTER TABLE checkout.sales OWNER TO checkout;
CREATE TABLE checkout.unsettled (
    order_id bigint NOT NULL,
    queued_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
ALTER TABLE checkout.unsettled OWNER TO checkout;
CREATE TABLE payment.charges (
    key text NOT NULL COLLATE pg_catalog."C",
    account_id bigint NOT NULL,
    amount_cents bigint NOT NULL,
    outcome text NOT NULL,
    charged_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT charges_amount_cents_check CHECK ((amount_cents >= 0)),
    CONSTRAINT charges_outcome_check CHECK ((outcome = ANY (ARRAY['approved'::text, 'declined'::text])))
);
ALTER TABLE payment.charges OWNER TO payment;
CREATE TABLE payment.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    run_on timestamp without time zone NOT NULL
);
ALTER TABLE payment.migrations OWNER TO payment;
CREATE SEQUENCE payment.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE payment.migrations_id_seq OWNER TO payment;
ALTER SEQUENCE payment.migrations_id_seq OWNED BY payment.migrations.id;
CREATE TABLE platform.setting_overrides (
    name text NOT NULL,
    value text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
ALTER TABLE platform.setting_overrides OWNER TO control;
CREATE TABLE platform.settings (
    name text NOT NULL,
    value text NOT NULL
);
ALTER TABLE platform.settings OWNER TO control;
CREATE VIEW platform.current_settings AS
 SELECT name,
    COALESCE(override.value, settings.value) AS value,
    (override.value IS NOT NULL) AS overridden
   FROM (platform.settings
     FULL JOIN ( SELECT setting_overrides.name,
            setting_overrides.value,
            setting_overrides.expires_at
           FROM platform.setting_overrides
          WHERE (setting_overrides.expires_at > now())) override USING (name));
ALTER TABLE platform.current_settings OWNER TO control;
CREATE UNLOGGED TABLE platform.replicas (
    url text NOT NULL,
    service text NOT NULL,
    pid integer NOT NULL,
    rpc_port integer,
    seen_at timestamp with time zone NOT NULL
);
ALTER TABLE platform.replicas OWNER TO control;
CREATE VIEW platform.live_replicas AS
 SELECT replicas.service,
    replicas.url,
    replicas.pid,
    replicas.rpc_port AS "rpcPort"
   FROM platform.replicas
  WHERE (replicas.seen_at > (now() - '00:00:10'::interval));
ALTER TABLE platform.live_replicas OWNER TO control;
CREATE TABLE platform.migrations (
    id integer NOT NULL,
    name character varying(255) NOT NULL,
    run_on timestamp without time zone NOT NULL
);
ALTER TABLE platform.migrations OWNER TO control;
CREATE SEQUENCE platform.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER TABLE platform.migrations_id_seq OWNER TO control;
ALTER SEQUENCE platform.migrations_id_seq OWNED BY platform.migrations.id;
ALTER TABLE ONLY auth.migrations ALTER COLUMN id SET DEFAULT nextval('auth.migrations_id_seq'::regclass);
ALTER TABLE ONLY catalog.migrations ALTER COLUMN id SET DEFAULT nextval('catalog.migrations_id_seq'::regclass);
ALTER TABLE ONLY checkout.migrations ALTER COLUMN id SET DEFAULT nextval('checkout.migrations_id_seq'::regclass);
ALTER TABLE ONLY payment.migrations ALTER COLUMN id SET DEFAULT nextval('payment.migrations_id_seq'::regclass);
ALTER TABLE ONLY platform.migrations ALTER COLUMN id SET DEFAULT nextval('platform.migrations_id_seq'::regclass);
INSERT INTO auth.accounts OVERRIDING SYSTEM VALUE VALUES (1, 'shopper@example.com', '$argon2id$v=19$m=19456,t=2,p=1$DA+PGWLmL8kwnT5ceFbPDw$/ZFYKhozXXRyfDSFfYm9MMgePwYaVqrXUfmUveK/mlc', 'shopper', '2027-01-02 07:42:44.90691+00');
INSERT INTO auth.accounts OVERRIDING SYSTEM VALUE VALUES (2, 'manager@example.com', '$argon2id$v=19$m=19456,t=2,p=1$U6+srLz1b/e8eZN2WX8XDw$BYN7MZqWMkyXPEK7gNYgoiXiDEUCooMCMTWUSoRqBnc', 'admin', '2027-01-02 07:42:45.631005+00');
INSERT INTO auth.migrations VALUES (1, '0001_accounts', '2027-01-02 07:42:23.084865');
INSERT INTO catalog.migrations VALUES (1, '0001_catalog', '2027-01-02 07:42:18.264207');
INSERT INTO catalog.migrations VALUES (2, '0002_search_by_block', '2027-01-02 07:42:18.264207');
INSERT INTO catalog.products VALUES (2, 'Pellbrook Signature Ceramic Coffee Grinder, White', 'Handsome enough to live on the worktop. Made for daily cooking, and quick to wipe clean afterwards. Spare parts stay on sale for ten years.', 'kitchen', 4299, 1000000, 1, '''ceram'' ''coffe'' ''grinder'' ''pellbrook'' ''signatur'' ''white''', '''afterward'' ''ceram'' ''clean'' ''coffe'' ''cook'' ''daili'' ''enough'' ''grinder'' ''handsom'' ''kitchen'' ''live'' ''made'' ''part'' ''pellbrook'' ''quick'' ''sale'' ''signatur'' ''spare'' ''stay'' ''ten'' ''white'' ''wipe'' ''worktop'' ''year''');
INSERT INTO catalog.products VALUES (3, 'Greyhollow Nomad Alpine Lantern, White', 'Simple to use with cold fingers, in the dark. Shrugs off rain, mud and a long week on the trail. A two-year warranty covers parts and labour.', 'outdoors', 3899, 1000000, 1, '''alpin'' ''greyhollow'' ''lantern'' ''nomad'' ''white''', '''alpin'' ''cold'' ''cover'' ''dark'' ''finger'' ''greyhollow'' ''labour'' ''lantern'' ''long'' ''mud'' ''nomad'' ''outdoor'' ''part'' ''rain'' ''shrug'' ''simpl'' ''trail'' ''two'' ''two-year'' ''use'' ''warranti'' ''week'' ''white'' ''year''');
INSERT INTO catalog.products VALUES (4, 'Greyhollow Aurora Copper Toaster, Red', 'The handle stays cool and sits well in either hand. Handsome enough to live on the worktop. It ships in recycled packaging within two working days.', 'kitchen', 4599, 1000000, 1, '''aurora'' ''copper'' ''greyhollow'' ''red'' ''toaster''', '''aurora'' ''cool'' ''copper'' ''day'' ''either'' ''enough'' ''greyhollow'' ''hand'' ''handl'' ''handsom'' ''kitchen'' ''live'' ''packag'' ''recycl'' ''red'' ''ship'' ''sit'' ''stay'' ''toaster'' ''two'' ''well'' ''within'' ''work'' ''worktop''');
INSERT INTO catalog.products VALUES (5, 'Northquay Everyday Canvas Slippers, Sky Blue', 'A cushioned sole that is comfortable from the first step. Grips on wet pavements and can be resoled. It arrives in a gift box, with a card for your message.', 'footwear', 4299, 1000000, 1, '''blue'' ''canva'' ''everyday'' ''northquay'' ''sky'' ''slipper''', '''arriv'' ''blue'' ''box'' ''canva'' ''card'' ''comfort'' ''cushion'' ''everyday'' ''first'' ''footwear'' ''gift'' ''grip'' ''messag'' ''northquay'' ''pavement'' ''resol'' ''sky'' ''slipper'' ''sole'' ''step'' ''wet''');
INSERT INTO catalog.products VALUES (6, 'Brightmoor Aurora Pro Yoga Mat, Slate Grey', 'Suits a first workout and a thousandth alike. Stands up to sweat and daily training. Try it for thirty days, and send it back free if it does not suit you.', 'fitness', 3499, 1000000, 1, '''aurora'' ''brightmoor'' ''grey'' ''mat'' ''pro'' ''slate'' ''yoga''', '''alik'' ''aurora'' ''back'' ''brightmoor'' ''daili'' ''day'' ''first'' ''fit'' ''free'' ''grey'' ''mat'' ''pro'' ''send'' ''slate'' ''stand'' ''suit'' ''sweat'' ''thirti'' ''thousandth'' ''train'' ''tri'' ''workout'' ''yoga''');
INSERT INTO catalog.products VALUES (7, 'Thornvale Aurora Wooden Building Blocks, Navy', 'Fun alone, and better with the whole family. Keeps curious children busy through a rainy afternoon. It arrives in a gift box, with a card for your message.', 'toys', 5499, 1000000, 1, '''aurora'' ''block'' ''build'' ''navi'' ''thornval'' ''wooden''', '''afternoon'' ''alon'' ''arriv'' ''aurora'' ''better'' ''block'' ''box'' ''build'' ''busi'' ''card'' ''children'' ''curious'' ''famili'' ''fun'' ''gift'' ''keep'' ''messag'' ''navi'' ''raini'' ''thornval'' ''toy'' ''whole'' ''wooden''');
INSERT INTO catalog.products VALUES (8, 'Kestrow Nomad Corduroy Scarf, Plum', 'Softens with each wash and keeps its shape. Flat seams and no labels, so nothing scratches. A two-year warranty covers parts and labour.', 'clothing', 4499, 1000000, 1, '''corduroy'' ''kestrow'' ''nomad'' ''plum'' ''scarf''', '''cloth'' ''corduroy'' ''cover'' ''flat'' ''keep'' ''kestrow'' ''label'' ''labour'' ''nomad'' ''noth'' ''part'' ''plum'' ''scarf'' ''scratch'' ''seam'' ''shape'' ''soften'' ''two'' ''two-year'' ''warranti'' ''wash'' ''year''');
INSERT INTO catalog.products VALUES (9, 'Pellbrook Willow Aluminium Desk Chair, Sky Blue', 'Keeps a small desk tidy, at home or at work. Silent in use, which colleagues appreciate. It arrives in a gift box, with a card for your message.', 'office', 31499, 1000000, 1, '''aluminium'' ''blue'' ''chair'' ''desk'' ''pellbrook'' ''sky'' ''willow''', '''aluminium'' ''appreci'' ''arriv'' ''blue'' ''box'' ''card'' ''chair'' ''colleagu'' ''desk'' ''gift'' ''home'' ''keep'' ''messag'' ''offic'' ''pellbrook'' ''silent'' ''sky'' ''small'' ''tidi'' ''use'' ''willow'' ''work''');
INSERT INTO catalog.products VALUES (10, 'Alderwick Signature Leather Clogs, Forest Green', 'Fits true to size, with room for the toes. A cushioned sole that is comfortable from the first step. It arrives in a gift box, with a card for your message.', 'footwear', 6999, 1000000, 1, '''alderwick'' ''clog'' ''forest'' ''green'' ''leather'' ''signatur''', '''alderwick'' ''arriv'' ''box'' ''card'' ''clog'' ''comfort'' ''cushion'' ''first'' ''fit'' ''footwear'' ''forest'' ''gift'' ''green'' ''leather'' ''messag'' ''room'' ''signatur'' ''size'' ''sole'' ''step'' ''toe'' ''true''');
INSERT INTO catalog.products VALUES (11, 'Café lamp', '', 'Décor', 3199, 0, 1, '''café'' ''lamp''', '''café'' ''décor'' ''lamp''');
INSERT INTO catalog.products VALUES (1, 'Wrenfield Everyday Packable Backpack, White', 'Shrugs off rain, mud and a long week on the trail. Packs down small for hiking, cycling and festivals. A two-year warranty covers parts and labour.', 'outdoors', 50000, 1000000, 2, '''backpack'' ''everyday'' ''packabl'' ''white'' ''wrenfield''', '''backpack'' ''cover'' ''cycl'' ''everyday'' ''festiv'' ''hike'' ''labour'' ''long'' ''mud'' ''outdoor'' ''pack'' ''packabl'' ''part'' ''rain'' ''shrug'' ''small'' ''trail'' ''two'' ''two-year'' ''warranti'' ''week'' ''white'' ''wrenfield'' ''year''');
INSERT INTO checkout.migrations VALUES (1, '0001_checkout', '2027-01-02 07:42:21.233727');
INSERT INTO checkout.orders OVERRIDING SYSTEM VALUE VALUES (1, 1, 'cart', '05a32e5c-75b7-4242-9ea8-77ae45979bbe', 'confirmed', 3199, '{11}', '{1}', '{3199}', '2027-01-02 07:42:46.253194+00');
INSERT INTO checkout.orders OVERRIDING SYSTEM VALUE VALUES (2, 1, 'declined', NULL, 'declined', 6398, '{11}', '{2}', '{3199}', '2027-01-02 07:42:49.175063+00');
INSERT INTO checkout.orders OVERRIDING SYSTEM VALUE VALUES (3, 1, 'charging', NULL, 'reserved', 12796, '{11}', '{4}', '{3199}', '2027-01-02 07:42:53.277624+00');
INSERT INTO checkout.orders OVERRIDING SYSTEM VALUE VALUES (4, 1, 'queued', NULL, 'reserved', 25592, '{11}', '{8}', '{3199}', '2027-01-02 07:42:54.529132+00');
INSERT INTO checkout.sales VALUES (11, 1, '2027-01-02', 1);
INSERT INTO checkout.stock VALUES (11, 87, 100, 6);
INSERT INTO checkout.unsettled VALUES (3, '2027-01-02 07:42:53.316395+00');
INSERT INTO checkout.unsettled VALUES (4, '2027-01-02 07:42:54.53177+00');
INSERT INTO payment.charges VALUES ('order-1', 1, 3199, 'approved', '2027-01-02 07:42:46.542133+00');
INSERT INTO payment.charges VALUES ('order-2', 1, 6398, 'declined', '2027-01-02 07:42:49.251507+00');
INSERT INTO payment.migrations VALUES (1, '0001_payment', '2027-01-02 07:42:19.884809');
INSERT INTO platform.migrations VALUES (1, '0001_platform', '2027-01-02 07:41:32.24914');
INSERT INTO platform.settings VALUES ('browseLimit', '7777');
INSERT INTO platform.settings VALUES ('paymentDeclinePercent', '0');
SELECT pg_catalog.setval('auth.accounts_id_seq', 2, true);
SELECT pg_catalog.setval('auth.migrations_id_seq', 1, true);
SELECT pg_catalog.setval('catalog.migrations_id_seq', 2, true);
SELECT pg_catalog.setval('catalog.outbox_id_seq', 2, true);
SELECT pg_catalog.setval('catalog.products_id_seq', 11, true);
SELECT pg_catalog.setval('checkout.migrations_id_seq', 1, true);
SELECT pg_catalog.setval('checkout.orders_id_seq', 4, true);
SELECT pg_catalog.setval('checkout.outbox_id_seq', 7, true);
SELECT pg_catalog.setval('payment.migrations_id_seq', 1, true);
SELECT pg_catalog.setval('platform.migrations_id_seq', 1, true);
ALTER TABLE ONLY auth.accounts
    ADD CONSTRAINT accounts_email_key UNIQUE (email);
ALTER TABLE ONLY auth.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY auth.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY catalog.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY catalog.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY catalog.products
    ADD CONSTRAINT products_pkey PRIMARY KEY (id);
ALTER TABLE ONLY checkout.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY checkout.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY checkout.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY checkout.sales
    ADD CONSTRAINT sales_pkey PRIMARY KEY (product_id);
ALTER TABLE ONLY checkout.stock
    ADD CONSTRAINT stock_pkey PRIMARY KEY (product_id);
ALTER TABLE ONLY checkout.unsettled
    ADD CONSTRAINT unsettled_pkey PRIMARY KEY (order_id);
ALTER TABLE ONLY payment.charges
    ADD CONSTRAINT charges_pkey PRIMARY KEY (key);
ALTER TABLE ONLY payment.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY platform.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY platform.replicas
    ADD CONSTRAINT replicas_pkey PRIMARY KEY (url);
ALTER TABLE ONLY platform.setting_overrides
    ADD CONSTRAINT setting_overrides_pkey PRIMARY KEY (name);
ALTER TABLE ONLY platform.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
CREATE INDEX outbox_due_at_idx ON catalog.outbox USING btree (due_at);
CREATE INDEX products_by_category ON catalog.products USING btree (lower(category), id);
CREATE INDEX products_by_name_word_and_block ON catalog.products USING gin (name_words, (ARRAY[lower(category)]), (ARRAY[(id / 25000)]));
CREATE INDEX products_by_word_and_block ON catalog.products USING gin (words, (ARRAY[lower(category)]), (ARRAY[(id / 25000)]));
CREATE UNIQUE INDEX one_order_a_cart ON checkout.orders USING btree (account_id, cart_revision) WHERE (cart_revision IS NOT NULL);
CREATE UNIQUE INDEX one_order_a_key ON checkout.orders USING btree (account_id, idempotency_key);
CREATE INDEX order_history ON checkout.orders USING btree (account_id, id);
CREATE INDEX outbox_due_at_idx ON checkout.outbox USING btree (due_at);
GRANT USAGE ON SCHEMA checkout TO audit;
GRANT USAGE ON SCHEMA payment TO audit;
GRANT USAGE ON SCHEMA platform TO PUBLIC;
GRANT SELECT ON TABLE checkout.stock TO audit;
GRANT SELECT ON TABLE checkout.migrations TO audit;
GRANT SELECT ON TABLE checkout.orders TO audit;
GRANT SELECT ON TABLE checkout.order_lines TO audit;
GRANT SELECT ON TABLE checkout.outbox TO audit;
GRANT SELECT ON TABLE checkout.sales TO audit;
GRANT SELECT ON TABLE checkout.unsettled TO audit;
GRANT SELECT ON TABLE payment.charges TO audit;
GRANT SELECT ON TABLE payment.migrations TO audit;
GRANT SELECT ON TABLE platform.current_settings TO PUBLIC;
GRANT SELECT,INSERT,DELETE,UPDATE ON TABLE platform.replicas TO PUBLIC;
GRANT SELECT ON TABLE platform.live_replicas TO PUBLIC;
ALTER DEFAULT PRIVILEGES FOR ROLE checkout GRANT SELECT ON TABLES  TO audit;
ALTER DEFAULT PRIVILEGES FOR ROLE payment GRANT SELECT ON TABLES  TO audit;
