-- Up Migration

-- lower() follows the database's locale, and the C locale knows only ASCII. This collation knows
-- every script: it is the first of these that the server has.
DO $$ BEGIN
  EXECUTE format('CREATE COLLATION any_script FROM %s', coalesce(
    to_regcollation('"und-x-icu"'), to_regcollation('"C.utf8"'), to_regcollation('"en_US.UTF-8"'), '"C"'));
END $$;

-- The unaccent extension does part of this, but catalog's role has no right to install it.
CREATE FUNCTION fold_unicode(phrase text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  -- These signs decompose into letters or digits, which must not join a word: Lamp™, 5½.
  phrase := regexp_replace(phrase, '[™℠№¼-¾⅐-⅞]', ' \& ', 'g');
  -- Decomposing makes full-width forms and ligatures plain, and takes accents off their letters.
  phrase := lower(normalize(phrase, NFKD) COLLATE any_script);
  -- Drops the accents. Cyrillic keeps them (й is not и), and other scripts have marks of their own.
  phrase := regexp_replace(phrase, '([^\u0300-\u036f\u0400-\u04ff])[\u0300-\u036f]+', '\1', 'g');
  -- What does not decompose. The soft hyphen at the end has no replacement, so it is dropped.
  phrase := translate(normalize(phrase, NFC), 'øłđðħŧıςё’' || chr(173), 'olddhtiσе''');
  RETURN replace(replace(replace(replace(phrase, 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th');
END $$;

-- One spelling for all that a shopper may type for it. ASCII, the usual case, takes the quick way.
CREATE FUNCTION fold(text) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN octet_length($1) = length($1) THEN lower($1 COLLATE "C") ELSE fold_unicode($1) END;

-- English that keeps stop words such as "the", because a name may have no others.
CREATE TEXT SEARCH DICTIONARY every_stem (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION every_word (COPY = english);
ALTER TEXT SEARCH CONFIGURATION every_word ALTER MAPPING REPLACE english_stem WITH every_stem;

CREATE OR REPLACE FUNCTION words_of(text) RETURNS tsvector IMMUTABLE PARALLEL SAFE
RETURN strip(to_tsvector('english', fold($1)));

CREATE FUNCTION name_words_of(text) RETURNS tsvector IMMUTABLE PARALLEL SAFE
RETURN strip(to_tsvector('every_word', fold($1)));

-- Stop words count only in a query that has no others, so "the lamp" finds every lamp.
CREATE FUNCTION query_of(phrase text) RETURNS tsquery IMMUTABLE STRICT PARALLEL SAFE
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  phrase := fold(phrase);
  RETURN CASE WHEN length(to_tsvector('english', phrase)) > 0
    THEN plainto_tsquery('english', phrase) ELSE plainto_tsquery('every_word', phrase) END;
END $$;

-- The words follow the texts, whoever writes them.
CREATE FUNCTION set_words() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  NEW.name_words := name_words_of(NEW.name);
  NEW.words := NEW.name_words || words_of(NEW.description || ' ' || NEW.category);
  RETURN NEW;
END $$;
CREATE TRIGGER set_words BEFORE INSERT OR UPDATE OF name, description, category ON products
FOR EACH ROW EXECUTE FUNCTION set_words();

-- Rewriting a product is slow, so the trigger is run only for those whose words change.
UPDATE products SET name = name
WHERE name_words <> name_words_of(name)
   OR CASE WHEN octet_length(description || category) > length(description || category)
        THEN words <> name_words || words_of(description || ' ' || category) END;

-- The same indexes, by the folded category.
SET LOCAL maintenance_work_mem = '128MB';
CREATE INDEX products_by_folded_category ON products (fold(category), id);
CREATE INDEX products_by_name_word_in_block ON products
  USING gin (name_words, (ARRAY[fold(category)]), (ARRAY[id / 25000]));
CREATE INDEX products_by_word_in_block ON products
  USING gin (words, (ARRAY[fold(category)]), (ARRAY[id / 25000]));
-- The planner has no statistics of a new expression.
ANALYZE products;

-- Last, because it is the one step that keeps readers out until the commit.
DROP INDEX products_by_category, products_by_name_word_and_block, products_by_word_and_block;
