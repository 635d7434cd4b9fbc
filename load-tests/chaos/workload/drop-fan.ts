/** Waits for a turn in the drop, and then tries to pass the limit with two orders at once. */
import { Customer, type Crowd } from './customer.js';
import { PASSWORD, PRICE_CENTS } from './fixtures.js';

/** More than one, so that a fault or a declined order can come between two of them. */
const REFUSALS_BEFORE_LEAVING = 4;

export class DropFan extends Customer {
  private refusals = 0;

  /** Resolves to undefined if the shop cannot make an account now. */
  static async register(
    crowd: Crowd,
    email: string,
    random: () => number,
  ): Promise<DropFan | undefined> {
    const call = {
      method: 'POST',
      path: '/api/auth/register',
      body: { email, password: PASSWORD },
    };
    const token = (await crowd.client.send({ kind: 'register' }, call)).body?.token;
    if (!token) return undefined;
    // A token starts with its account's id.
    const fan = new DropFan(crowd, { id: parseInt(token), email, token }, random);
    fan.current = { account: fan.account.id, session: 0, token };
    return fan;
  }

  get isTrying(): boolean {
    return this.refusals < REFUSALS_BEFORE_LEAVING;
  }

  protected async shop(): Promise<void> {
    const productId = this.crowd.fixtures.drop;
    const join = { method: 'POST', path: `/api/drops/${productId}/queue` };
    if ((await this.send({ kind: 'join' }, join))?.body?.state !== 'admitted') return;
    const buy = async (): Promise<void> => {
      const quantity = this.random() < 0.5 ? 1 : 2;
      const op = await this.order([{ productId, quantity, priceCents: PRICE_CENTS }]);
      if (op?.body?.code === 'limit-reached') this.refusals++;
    };
    await Promise.all([buy(), buy()]);
  }
}
