/** Catalog's query for products by id, as `pg_stat_statements` shows it. */
export const PRODUCT_LOADS = /version.* FROM products WHERE id = ANY/;
