/** Watches the list of held orders, and decides about each after a while. */
import { now } from '../history.js';
import type { Client } from './client.js';

const PATH = '/api/admin/held-orders';
/** Up to this long, so that some decisions meet the next round's faults. */
const MAX_DELAY_MS = 12_000;

export class Operator {
  private readonly decideAt = new Map<number, number>();

  constructor(
    private readonly client: Client,
    private readonly token: string,
    private readonly random: () => number,
  ) {}

  async act(): Promise<void> {
    const list = await this.client.send({ kind: 'list-held' }, { path: PATH, token: this.token });
    for (const { id } of list.body?.items ?? []) {
      const decideAt = this.decideAt.get(id) ?? now() + MAX_DELAY_MS * this.random();
      this.decideAt.set(id, decideAt);
      if (now() >= decideAt) await this.decide(id);
    }
  }

  /** On every gateway at once. Of two orders in a row, one is charged and the other declined. */
  private decide(orderId: number): Promise<unknown> {
    const decision = orderId % 2 === 0 ? 'charge' : 'decline';
    const call = { method: 'POST', path: `${PATH}/${orderId}`, token: this.token };
    return Promise.all(
      this.client.gateways.map((gateway) =>
        this.client.send(
          { kind: 'decide', orderId, decision },
          { ...call, gateway, body: { decision } },
        ),
      ),
    );
  }
}
