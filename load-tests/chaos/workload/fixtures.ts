/** What the workload needs before it starts: products on sale, and accounts. */
import type { Shop } from '@doorbuster/lab-runner';
import type { History } from '../history.js';

export const PRICE_CENTS = 1000;
export const BROWSE_LIMIT = 30;
export const DROP_LIMIT = 5;
const DROP_OPENS_IN_MS = 3000;
export const PASSWORD = 'a shopper under chaos';

/** Low enough that a modest load reaches the rate limit, makes a key hot, and sees declines. */
export const SETTINGS = {
  browseLimit: BROWSE_LIMIT,
  hotKeyRate: 2,
  signInLimit: 1000,
  paymentDeclinePercent: 15,
};

export interface Account {
  id: number;
  email: string;
  /** Of the session that its registration began. */
  token: string;
}

export interface Fixtures {
  /** Its price keeps changing, and it is read enough to be near-cached. */
  celebrity: number;
  /** Its price keeps changing, and it is mostly read from Redis. */
  quiet: number;
  /** It sells out late in the run. */
  scarce: number;
  /** The steady buyers order it. No fault is aimed at it. */
  staple: number;
  /** Other buyers order it, and a fault may hold its stock row. */
  contended: number;
  /** It has a drop, which opens just after the workload starts and never sells out. */
  drop: number;
  supplied: History['supplied'];
  accounts: Record<'shoppers' | 'stapleBuyers' | 'contendedBuyers' | 'queueJumpers', Account[]>;
}

export async function createFixtures(
  shop: Shop,
  adminToken: string,
  minutes: number,
): Promise<Fixtures> {
  const supplied: Fixtures['supplied'] = [];
  const putOnSale = async (name: string, units: number): Promise<number> => {
    const product = { name, priceCents: PRICE_CENTS };
    const { id } = await shop.administer<{ id: number }>(adminToken, 'POST', 'products', product);
    await shop.administer(adminToken, 'PUT', `products/${id}/stock`, { available: units });
    supplied.push({ productId: id, units });
    return id;
  };

  const register = async (name: string, count: number): Promise<Account[]> => {
    const accounts: Account[] = [];
    for (let number = 1; number <= count; number++) {
      const email = `${name}-${number}@example.com`;
      const { status, body } = await shop.request<{ token: string }>('/api/auth/register', {
        method: 'POST',
        body: { email, password: PASSWORD },
      });
      if (status !== 201) throw new Error(`The shop answered ${status} to a registration`);
      const me = await shop.request<{ id: number }>('/api/auth/me', { token: body.token });
      accounts.push({ id: me.body.id, email, token: body.token });
    }
    return accounts;
  };

  const fixtures = {
    celebrity: await putOnSale('Celebrity', 1_000_000),
    quiet: await putOnSale('Quiet seller', 1_000_000),
    scarce: await putOnSale('Scarce', Math.ceil(minutes * 200)),
    staple: await putOnSale('Staple', 1_000_000),
    contended: await putOnSale('Contended', 1_000_000),
    drop: await putOnSale('Drop', 1_000_000),
    supplied,
    accounts: {
      shoppers: await register('shopper', 9),
      stapleBuyers: await register('staple-buyer', 10),
      contendedBuyers: await register('contended-buyer', 2),
      queueJumpers: await register('queue-jumper', 1),
    },
  };
  await shop.administer(adminToken, 'PUT', `products/${fixtures.drop}/drop`, {
    opensAt: new Date(Date.now() + DROP_OPENS_IN_MS).toISOString(),
    perAccountLimit: DROP_LIMIT,
  });
  return fixtures;
}
