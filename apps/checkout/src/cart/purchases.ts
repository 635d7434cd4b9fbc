import { Batcher, Database, defineStatement } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';

/** The revision of a cart that an order bought, and its products. */
export interface Purchase {
  revision: string;
  productIds: number[];
}

interface CartName {
  accountId: number;
  cartId: string;
}

// The first 18 characters of a revision are its cart's id.
const findPurchases = defineStatement<Purchase & { place: number }>(
  'find-cart-purchases',
  `SELECT place, cart_revision AS revision, product_ids AS "productIds"
   FROM unnest($1::bigint[], $2::text[]) WITH ORDINALITY AS asked (account, cart, place)
   JOIN orders ON account_id = account AND left(cart_revision, 18) = cart
   WHERE cart_revision IS NOT NULL`,
);

/** Asks Postgres whether carts were bought. Callers share queries, so a crowd takes one connection. */
@Injectable()
export class Purchases {
  private readonly batcher = new Batcher<CartName, Purchase | undefined>({
    name: 'find purchases of carts',
    maxWeight: 500,
    run: async (carts) => {
      const rows = await findPurchases(
        this.database,
        carts.map(({ accountId }) => accountId),
        carts.map(({ cartId }) => cartId),
      );
      const byPlace = new Map(rows.map((row) => [row.place, row]));
      return carts.map((_cart, index) => byPlace.get(index + 1));
    },
  });

  constructor(private readonly database: Database) {}

  find(accountId: number, cartId: string): Promise<Purchase | undefined> {
    return this.batcher.add({ accountId, cartId });
  }
}
