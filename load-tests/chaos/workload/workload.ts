/**
 * All users of the shop during a run. Each actor waits for its reply and then pauses, so the load
 * is modest, and a frozen stack resumes with only a few dozen requests waiting. It is independent
 * of faults.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { SLOT_COUNT } from '@doorbuster/cluster-ops';
import { keySlot } from '@doorbuster/redis-patterns';
import { randomAt } from '../../lib/traffic/crowd.js';
import type { OrderEvent } from '../history.js';
import { Buyer } from './buyer.js';
import type { Client } from './client.js';
import type { Crowd } from './customer.js';
import { DropFan } from './drop-fan.js';
import { Operator } from './operator.js';
import { Shopper } from './shopper.js';
import { BROWSE_LIMIT, type Account, type Fixtures } from './fixtures.js';

const STATE_SHARDS = 3;
const DROP_FANS = 2;
/** The readers cycle through this many products, so that they also read cached ones. */
const LONG_TAIL = 499;
/** More than a window, so that the forger's address starts each burst with a full allowance. */
const FORGE_EVERY_MS = 100_000;

export class Workload {
  readonly heard: OrderEvent[] = [];
  private readonly stopping = new AbortController();
  private readonly actors: Promise<void>[] = [];
  private readonly crowd: Crowd;
  private streams = 0;
  private bursts = 0;
  private forgedAt = -Infinity;

  constructor(
    private readonly client: Client,
    private readonly fixtures: Fixtures,
    private readonly seed: number,
    private readonly adminToken: string,
  ) {
    const { signal } = this.stopping;
    this.crowd = { client, fixtures, signal, heard: this.heard, orderIds: [], signedOut: [] };
    for (const account of fixtures.accounts.shoppers) {
      const shopper = new Shopper(this.crowd, account, this.newRandom());
      this.repeat(600, () => shopper.act());
    }
    this.addBuyers(fixtures.accounts.stapleBuyers, fixtures.staple);
    this.addBuyers(fixtures.accounts.contendedBuyers, fixtures.contended);
    // They never join the drop's line, so none of their orders may be accepted.
    this.addBuyers(fixtures.accounts.queueJumpers, fixtures.drop);
    for (let place = 1; place <= DROP_FANS; place++) this.addDropFans(`fan-${place}`);
    const operator = new Operator(client, adminToken, this.newRandom());
    this.repeat(1000, () => operator.act());
    for (const gateway of client.gateways) {
      this.repeat(100, (turn) => this.browse(gateway, turn));
    }
    for (let shard = 0; shard < STATE_SHARDS; shard++) this.repeat(200, () => this.probe(shard));
    this.repeat(1500, (turn) => this.reprice(turn));
    this.repeat(300, (turn) => this.useOldSession(turn));
    this.repeat(2000, () => this.flood());
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.actors);
    await this.client.close();
  }

  private addBuyers(accounts: Account[], productId: number): void {
    for (const account of accounts) {
      const buyer = new Buyer(this.crowd, account, this.newRandom(), productId);
      this.repeat(450, () => buyer.act());
    }
  }

  /** One after another, so that there are always orders that the limit must decide. */
  private addDropFans(name: string): void {
    const random = this.newRandom();
    let fan: DropFan | undefined;
    this.repeat(600, async (turn) => {
      if (fan?.isTrying) await fan.act();
      else fan = await DropFan.register(this.crowd, `${name}-${turn}@example.com`, random);
    });
  }

  private repeat(pauseMs: number, act: (turn: number) => Promise<unknown>): void {
    const random = this.newRandom();
    const loop = async (): Promise<void> => {
      for (let turn = 0; !this.stopping.signal.aborted; turn++) {
        await act(turn);
        await sleep(pauseMs * (0.5 + random()));
      }
    };
    this.actors.push(loop());
  }

  private newRandom(): () => number {
    const stream = ++this.streams;
    let draws = 0;
    return () => randomAt(this.seed, stream, draws++);
  }

  private read(productId: number, gateway: string): Promise<unknown> {
    const path = `/api/products/${productId}`;
    return this.client.send({ kind: 'read', productId }, { path, gateway });
  }

  private browse(gateway: string, turn: number): Promise<unknown> {
    const { celebrity, quiet } = this.fixtures;
    if (turn % 10 === 0) return this.read(quiet, gateway);
    return this.read(turn % 2 === 1 ? celebrity : 1 + (turn % LONG_TAIL), gateway);
  }

  /** Changes a price, and reads the product on every gateway just after each staleness bound. */
  private async reprice(turn: number): Promise<void> {
    const productId = turn % 3 === 2 ? this.fixtures.quiet : this.fixtures.celebrity;
    const path = `/api/admin/products/${productId}`;
    const call = { method: 'PATCH', path, token: this.adminToken };
    const body = { priceCents: 1001 + turn };
    await this.client.send({ kind: 'reprice', productId }, { ...call, body });
    for (const pauseMs of [110, 900]) {
      await sleep(pauseMs);
      for (const gateway of this.client.gateways) void this.read(productId, gateway);
    }
  }

  private probe(shard: number): Promise<unknown> {
    let account = 1_000_000;
    const slot = (): number => keySlot(String(account));
    while (Math.floor((slot() * STATE_SHARDS) / SLOT_COUNT) !== shard) account++;
    const token = `${account}.${'x'.repeat(43)}`;
    return this.client.send({ kind: 'probe', slot: slot() }, { path: '/api/auth/me', token });
  }

  /** A failover would bring back the latest sessions, if any. */
  private async useOldSession(turn: number): Promise<void> {
    const latest = this.crowd.signedOut.slice(-12);
    if (latest.length === 0) return;
    const { token, ...who } = latest[turn % latest.length]!;
    await this.client.send({ kind: 'me', ...who }, { path: '/api/auth/me', token });
  }

  /**
   * One client sends each gateway more requests than the limit allows even during an outage.
   * Sometimes it has no load key and forges a new name and address for each request, which must not
   * help it.
   */
  private async flood(): Promise<void> {
    const burst = ++this.bursts;
    const forges = performance.now() - this.forgedAt > FORGE_EVERY_MS;
    const client = forges ? '127.0.0.1' : `flood-${burst}`;
    const path = `/api/products/${this.fixtures.celebrity}`;
    const sendTo = async (gateway: string): Promise<void> => {
      for (let sent = 0; sent < 2.5 * BROWSE_LIMIT; sent++) {
        const claims = { 'x-load-client': `forged-${sent}`, 'x-forwarded-for': `192.0.2.${sent}` };
        const headers = forges ? { ...claims, 'x-load-key': 'a guess' } : undefined;
        await this.client.send({ kind: 'flood', burst }, { path, gateway, client, headers });
        await sleep(40);
      }
    };
    await Promise.all(this.client.gateways.map(sendTo));
    if (forges) this.forgedAt = performance.now();
  }
}
