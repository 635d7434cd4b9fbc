-- Up Migration

-- A word's index lists all of its products, so a search in it gets slower as the catalog grows. With
-- the category and the block of ids in the same index, it skips the parts of the list outside them.
CREATE INDEX products_by_name_word_and_block ON products
  USING gin (name_words, (ARRAY[lower(category)]), (ARRAY[id / 25000]));
CREATE INDEX products_by_word_and_block ON products
  USING gin (words, (ARRAY[lower(category)]), (ARRAY[id / 25000]));

-- Last, because it is the one step that keeps readers out until the commit.
DROP INDEX products_by_name_word, products_by_word;
