import {
  cartKey,
  catalogRpc,
  MAX_LINES,
  noSuchProduct,
  refuse,
  type Cart,
  type LineEdit,
  type Product,
  type Refusal,
} from '@doorbuster/contracts';
import { RevisedHash, type Revised } from '@doorbuster/redis-patterns';
import { RpcClient, StateRedis, type Deadline } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';

const CART_LIFE_MS = 30 * 24 * 60 * 60_000;

/** A cart is a hash from product id to `quantity@priceCents`, the price that the shopper saw. */
@Injectable()
export class Carts {
  private readonly hashes: RevisedHash;

  constructor(
    redis: StateRedis,
    private readonly rpc: RpcClient,
  ) {
    this.hashes = new RevisedHash(redis, { maxFields: MAX_LINES, ttlMs: CART_LIFE_MS });
  }

  async read(accountId: number): Promise<Cart> {
    return asCart(await this.hashes.read(cartKey(accountId)));
  }

  async edit(edit: LineEdit, deadline: Deadline): Promise<Cart | Refusal> {
    const { accountId, productId, quantity } = edit;
    const { value: product } = await this.rpc.call(catalogRpc.get, productId, deadline);
    if (product === null) return noSuchProduct(productId);
    const priceCents = edit.priceCents ?? (JSON.parse(product) as Product).priceCents;
    const value = quantity > 0 ? `${quantity}@${priceCents}` : null;
    const edited = await this.hashes.edit(cartKey(accountId), String(productId), value);
    if (!edited) return refuse('invalid-request', `A cart holds at most ${MAX_LINES} lines`);
    return asCart(edited);
  }

  /** An edit that was made since that revision keeps the cart as it is. */
  async emptyIfAt(accountId: number, revision: string): Promise<void> {
    await this.hashes.removeIfAt(cartKey(accountId), revision);
  }
}

function asCart({ revision, fields }: Revised): Cart {
  const items = fields.map(([productId, value]) => {
    const [quantity, priceCents] = value.split('@');
    return {
      productId: Number(productId),
      quantity: Number(quantity),
      priceCents: Number(priceCents),
    };
  });
  return { revision, items: items.sort((a, b) => a.productId - b.productId) };
}
