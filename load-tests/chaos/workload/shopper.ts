/** One shopper, who keeps trying whatever the shop says. */
import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Line, Receipt } from '@doorbuster/contracts';
import pTimeout from 'p-timeout';
import { now, type Ask, type HeardOrder, type Op } from '../history.js';
import type { Call, Client } from './client.js';
import { PASSWORD, type Account, type Stage } from './stage.js';

/** Then the shopper clicks again, while the first request is still under way. */
const PATIENCE_MS = 2500;
const RETRY_MS = 300;
const TRIES = 20;

export interface Session {
  account: number;
  /** Stands for the token in the history. */
  session: number;
  token: string;
}

/** What the shoppers of one run share. */
export interface Crowd {
  client: Client;
  stage: Stage;
  signal: AbortSignal;
  heard: HeardOrder[];
  orderIds: number[];
  signedOut: Session[];
}

export class Shopper {
  private current?: Session;
  private sessions = 0;
  private orders = 0;
  private stream?: IncomingMessage;
  private lastEventId?: string;

  constructor(
    private readonly crowd: Crowd,
    private readonly account: Account,
    private readonly random: () => number,
  ) {}

  async act(): Promise<unknown> {
    if (!this.current) return this.signIn();
    if (!this.stream) await this.listen();
    const wish = this.random();
    if (wish < 0.25) return this.buyAtOnce();
    if (wish < 0.5) return this.editCart();
    if (wish < 0.65) return this.buyCart();
    if (wish < 0.8) return this.lookAtAnyOrder();
    if (wish < 0.9) return this.send({ kind: 'list-orders' }, { path: '/api/orders?limit=5' });
    if (wish < 0.94) return this.trespass();
    return this.signOut();
  }

  private async signIn(): Promise<void> {
    const { id: account, email } = this.account;
    const call = { method: 'POST', path: '/api/auth/login', body: { email, password: PASSWORD } };
    const token = (await this.send({ kind: 'sign-in', account }, call))?.body?.token;
    if (token) this.current = { account, session: ++this.sessions, token };
    else await sleep(PATIENCE_MS * this.random());
  }

  private async signOut(): Promise<void> {
    const session = this.current;
    const call = { method: 'POST', path: '/api/auth/logout' };
    if ((await this.insist({ kind: 'sign-out' }, call))?.status !== 204 || !session) return;
    this.crowd.signedOut.push(session);
    for (const gateway of this.crowd.client.gateways) {
      await this.send({ kind: 'me' }, { path: '/api/auth/me', gateway }, session);
    }
    this.current = undefined;
    this.stream?.destroy();
  }

  /** No two shoppers ask for the same quantity, so a line in the wrong cart gives itself away. */
  private async editCart(): Promise<void> {
    const [productId, quantity] = [this.anyProduct(), this.account.id];
    const call = { method: 'PUT', path: `/api/cart/items/${productId}`, body: { quantity } };
    await this.send({ kind: 'edit-cart', productId, quantity }, call);
  }

  /** From two tabs at once, each with a key of its own. */
  private async buyCart(): Promise<void> {
    const cart = (await this.send({ kind: 'read-cart' }, { path: '/api/cart' }))?.body;
    if (!cart?.items?.length) return;
    const { items, revision } = cart;
    const [first] = await Promise.all([this.order(items, revision), this.order(items, revision)]);
    if (first?.status !== 409) return;
    for (const { productId } of items) {
      const call = { method: 'PUT', path: `/api/cart/items/${productId}`, body: { quantity: 0 } };
      await this.send({ kind: 'edit-cart', productId, quantity: 0 }, call);
    }
  }

  private async buyAtOnce(): Promise<void> {
    const productId = this.anyProduct();
    const page = await this.send(
      { kind: 'read', productId },
      { path: `/api/products/${productId}` },
    );
    if (page?.status !== 200) return;
    await this.order([{ productId, quantity: 2, priceCents: page.body!.priceCents! }]);
  }

  /** Every shopper uses the same keys. A third of the orders are a double click. */
  private async order(lines: Line[], cartRevision?: string): Promise<Op | undefined> {
    const key = `order-${++this.orders}`;
    const ask: Ask = { kind: 'order', key, lines, cartRevision };
    const body = cartRevision ? { cartRevision } : { items: lines };
    const call = { method: 'POST', path: '/api/orders', headers: { 'idempotency-key': key }, body };
    const clicks = Array.from({ length: this.random() < 1 / 3 ? 2 : 1 });
    const [op] = await Promise.all(clicks.map(() => this.insist(ask, call)));
    if (op?.status === 201) this.crowd.orderIds.push(op.body!.id!);
    return op;
  }

  private async lookAtAnyOrder(): Promise<void> {
    const orderId = this.anyOf(this.crowd.orderIds.slice(-20)) ?? 1;
    await this.send({ kind: 'read-order', orderId }, { path: `/api/orders/${orderId}` });
  }

  private async trespass(): Promise<void> {
    const path = `/api/admin/products/${this.crowd.stage.scarce}/stock`;
    const headers = { 'x-role': 'admin', 'x-forwarded-for': '127.0.0.1' };
    await this.send({ kind: 'trespass' }, { method: 'PUT', path, headers, body: { available: 9 } });
  }

  private async listen(): Promise<void> {
    const onStream = (stream: IncomingMessage): void => {
      this.stream?.destroy();
      this.stream = stream.once('close', () => this.stream === stream && (this.stream = undefined));
      let event = '';
      const lines = createInterface({ input: stream }).on('error', () => {});
      lines.on('line', (line) => {
        const [, field, value = ''] = /^(\w+): (.*)$/.exec(line) ?? [];
        if (field === 'id') this.lastEventId = value;
        if (field === 'event') event = value;
        if (field !== 'data' || event !== 'order') return;
        const order = JSON.parse(value) as Receipt;
        this.crowd.heard.push({ ...order, account: this.account.id, at: now() });
      });
    };
    const headers = this.lastEventId ? { 'last-event-id': this.lastEventId } : undefined;
    await this.send({ kind: 'listen' }, { path: '/api/events', headers, onStream });
  }

  /** Repeats a request for as long as its outcome is unknown. */
  private async insist(ask: Ask, call: Call): Promise<Op | undefined> {
    for (let tries = 0; tries < TRIES && !this.crowd.signal.aborted; tries++) {
      const op = await this.send(ask, call);
      if (op?.status && op.status !== 503 && op.body?.code !== 'checkout-in-progress') return op;
      await sleep(RETRY_MS);
    }
    return undefined;
  }

  private async send(ask: Ask, call: Call, as = this.current): Promise<Op | undefined> {
    const who = ask.kind !== 'read' && as && { account: as.account, session: as.session };
    const sending = this.crowd.client.send({ ...ask, ...who }, { ...call, token: as?.token });
    const op = await pTimeout(sending, { milliseconds: PATIENCE_MS, message: false });
    if (op?.status === 401 && as === this.current) this.current = undefined;
    return op;
  }

  private anyProduct(): number {
    const { celebrity, quiet, scarce } = this.crowd.stage;
    return this.anyOf([celebrity, quiet, scarce, scarce])!;
  }

  private anyOf<Item>(items: Item[]): Item | undefined {
    return items[Math.floor(this.random() * items.length)];
  }
}
