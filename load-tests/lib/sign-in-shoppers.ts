import type { Account, ShopperTokens } from '@doorbuster/contracts';
import { inParallel, type LabContext } from '@doorbuster/lab-runner';
import { cartKey } from '@doorbuster/platform/keys';

/** Few enough that a busy machine makes them within the deadline of a request. */
const SHOPPERS_PER_CALL = 100;

/** Makes new accounts, and returns their sessions, which soon expire. */
export async function signInShoppers({ shop, rig }: LabContext, count: number): Promise<string[]> {
  const all: string[] = [];
  while (all.length < count) {
    const { tokens } = await shop.administer<ShopperTokens>(rig.adminToken, 'POST', 'shoppers', {
      count: Math.min(SHOPPERS_PER_CALL, count - all.length),
    });
    all.push(...tokens);
  }
  return all;
}

/** A cart would stay for a month, so these shoppers' carts are deleted when the scope ends. */
export async function signInCartUsers(context: LabContext, count: number): Promise<string[]> {
  const { shop, rig } = context;
  const tokens = await signInShoppers(context, count);
  const carts: string[] = [];
  context.defer(() => inParallel(carts, (cart) => rig.state.unlink(cart).catch(() => undefined)));
  await inParallel(tokens, async (token) => {
    carts.push(cartKey((await shop.request<Account>('/api/auth/me', { token })).body.id));
  });
  return tokens;
}
