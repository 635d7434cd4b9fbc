/** What the storefront asks of the gateway beyond the shop's main routes. */
import { z } from 'zod';
import { categoryList, MAX_LOOKUP_IDS, product, productPage, productQuery } from './catalog.js';
import { drop } from './drops.js';
import { productIdList } from './fields.js';

/** A product as a list shows it. The description is most of a product's bytes. */
export const productCard = product.omit({ description: true });
export type ProductCard = z.infer<typeof productCard>;

export const cardPage = productPage.extend({ items: z.array(productCard) });
export type CardPage = z.infer<typeof cardPage>;

const optionalPart = <Part extends z.ZodType>(part: Part): z.ZodNullable<Part> =>
  part.nullable().describe('Null while its service is unavailable or slow');

const board = z.array(z.object({ product: productCard, score: z.number() }));
export type Board = z.infer<typeof board>;

export const boards = z.object({
  featured: product.nullable().describe('The first trending product, or else product 1'),
  bestsellers: optionalPart(board),
  trending: optionalPart(board),
});
export type Boards = z.infer<typeof boards>;

export const productPageData = z.object({
  product,
  drop: drop.pick({ opensAt: true, perAccountLimit: true }).optional().describe('If it has one'),
  related: optionalPart(cardPage),
  categories: optionalPart(categoryList),
});
export type ProductPageData = z.infer<typeof productPageData>;

export const homePageData = z.object({
  boards: optionalPart(boards),
  products: optionalPart(cardPage),
  categories: optionalPart(categoryList),
});
export type HomePageData = z.infer<typeof homePageData>;

export const browseQuery = productQuery.pick({ q: true, category: true });
export type BrowseQuery = z.infer<typeof browseQuery>;

export const browsePageData = z.object({
  products: cardPage,
  categories: optionalPart(categoryList),
});
export type BrowsePageData = z.infer<typeof browsePageData>;

export const productLookup = z.object({ ids: productIdList(MAX_LOOKUP_IDS) });
export type ProductLookup = z.infer<typeof productLookup>;

export const productList = z.object({ items: z.array(product) });
export type ProductList = z.infer<typeof productList>;

export const keyPlace = z.object({
  key: z.string(),
  slot: z.int(),
  node: z.string().nullable().describe('Such as "cache-2". Null while the gateway knows of none'),
});
export type KeyPlace = z.infer<typeof keyPlace>;
