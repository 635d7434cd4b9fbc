/**
 * Listing and full-text search. Products whose name has all the words come first, then those that
 * have them anywhere; each group is in id order. A finer ranking would have to score every match for
 * every page. This order reads only the page, and a cursor (group and last id) makes the thousandth
 * page as cheap as the first.
 */
import {
  refuse,
  type CategoryList,
  type Product,
  type ProductPage,
  type ProductQuery,
  type Refusal,
} from '@doorbuster/contracts';
import { Config, Database, Turnstile, type Deadline } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { PRODUCT_COLUMNS } from './product-store.js';

const WORDS = `plainto_tsquery('english', $1)`;
const GROUPS = {
  n: `($1::text IS NULL OR name_words @@ ${WORDS})`,
  d: `words @@ ${WORDS} AND NOT name_words @@ ${WORDS}`,
};
type Group = keyof typeof GROUPS;

const MAX_CATEGORIES = 1000;
const NEAR_IDS = 5000;

const BUSY = refuse('unavailable', 'Too many people are searching. Try again shortly');

@Injectable()
export class ProductSearch {
  private readonly turnstile: Turnstile<Refusal>;

  constructor(
    private readonly database: Database,
    { env }: Config,
  ) {
    // Half of the connections, so that reads by id and the prices of orders never wait for searches.
    this.turnstile = new Turnstile(Math.ceil(env.POSTGRES_POOL_SIZE / 2), BUSY);
  }

  page(query: ProductQuery, deadline: Deadline): Promise<ProductPage | Refusal> {
    return this.turnstile.pass(deadline, () => this.readPage(query));
  }

  /** Hops along the index from each category to the next, instead of reading every product. */
  async categories(): Promise<CategoryList> {
    const { rows } = await this.database.query<{ category: string }>(
      `WITH RECURSIVE found AS (
         (SELECT category FROM products ORDER BY lower(category), id LIMIT 1)
         UNION ALL
         SELECT next.category FROM found, LATERAL (
           SELECT category FROM products WHERE lower(category) > lower(found.category)
           ORDER BY lower(category), id LIMIT 1) AS next)
       SELECT category FROM found LIMIT ${MAX_CATEGORIES}`,
    );
    return { items: rows.map((row) => row.category) };
  }

  private async readPage(query: ProductQuery): Promise<ProductPage> {
    const { q, limit, cursor = 'n0' } = query;
    const group = cursor[0] as Group;
    // One more than the page, to learn whether another follows.
    const first = await this.find(query, group, Number(cursor.slice(1)), limit + 1);
    const goesOn = q !== undefined && group === 'n' && first.length <= limit;
    const second = goesOn ? await this.find(query, 'd', 0, limit + 1 - first.length) : [];

    const found = [...first, ...second];
    const items = found.slice(0, limit);
    const lastGroup = first.length >= limit ? group : 'd';
    return { items, nextCursor: found.length > limit ? `${lastGroup}${items.at(-1)!.id}` : null };
  }

  // Left to itself, Postgres takes a word that it has no statistics for, such as a typing error, for
  // common enough to meet soon, and walks the whole table in id order. So it may walk the next few
  // thousand ids only. If those do not fill the page, the words are rare, and their index is best.
  private async find(
    query: ProductQuery,
    group: Group,
    afterId: number,
    limit: number,
  ): Promise<Product[]> {
    const select = this.select.bind(this, query, group);
    if (query.q === undefined) return select('id > $4::bigint ORDER BY id', limit, afterId);
    const near = await select(
      `id > $4::bigint AND id <= $4::bigint + ${NEAR_IDS} ORDER BY id`,
      limit,
      afterId,
    );
    if (near.length === limit) return near;
    // `+ 0` keeps the primary key out of the plan.
    const far = await select(
      'id + 0 > $4::bigint ORDER BY id + 0',
      limit - near.length,
      afterId + NEAR_IDS,
    );
    return [...near, ...far];
  }

  // Not a prepared statement: the best plan depends on how rare the words are.
  private async select(
    { q, category }: ProductQuery,
    group: Group,
    idsAndOrder: string,
    limit: number,
    afterId: number,
  ): Promise<Product[]> {
    const { rows } = await this.database.query<Product>(
      `SELECT ${PRODUCT_COLUMNS} FROM products
       WHERE ${GROUPS[group]} AND ($2::text IS NULL OR lower(category) = lower($2)) AND ${idsAndOrder}
       LIMIT $3`,
      [q, category, limit, afterId],
    );
    return rows;
  }
}
