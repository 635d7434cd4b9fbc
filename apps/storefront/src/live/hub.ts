/**
 * One event stream for all tabs. Over HTTP/1.1 a browser has six connections to a host, so with a
 * stream each, the seventh tab would never load. The stream carries the subscriptions of all tabs,
 * and every tab receives every event.
 */
import type { MAX_WATCHED_PRODUCTS } from '@doorbuster/contracts';
import { withQuery } from '../api/with-query';
import type { HubMessage, Stream, Subscription } from './messages';

const MAX_PRODUCTS: typeof MAX_WATCHED_PRODUCTS = 20;
const EVENTS = ['order', 'resync', 'price', 'stock', 'figures', 'boards', 'drop', 'clock'] as const;
const RETRY_MS = 2000;
/**
 * Debounces reconnects, because a tab that goes from one product to the next changes its
 * subscription twice.
 */
const DEBOUNCE_MS = 30;

export class Hub {
  /** Ordered from the oldest subscription to the latest. */
  private readonly subscriptions = new Map<MessagePort, Subscription>();
  private accountId: number | null = null;
  private lastEventId = '';
  private stream?: { source: EventSource; topics: string; carries: Stream };
  /** The stream's newest public events, for a tab that opens a page which it already carries. */
  private readonly latest = new Map<string, HubMessage>();
  /** How far the server's clock is ahead of this device's. */
  private clockOffsetMs?: number;
  private timer?: ReturnType<typeof setTimeout>;

  join(tab: MessagePort): void {
    tab.onmessage = ({ data: subscription }: MessageEvent<Subscription | null>) => {
      const isNew = !this.subscriptions.delete(tab);
      if (subscription) this.subscriptions.set(tab, subscription);
      if (subscription && isNew) tab.postMessage(this.streamStatus());
      if (subscription) this.catchUp(tab);
      if (subscription?.accountId !== undefined) this.setAccount(subscription.accountId, tab);
      this.connectIn(DEBOUNCE_MS);
    };
  }

  private catchUp(tab: MessagePort): void {
    if (this.clockOffsetMs !== undefined)
      tab.postMessage({ event: 'clock', data: { nowMs: Date.now() + this.clockOffsetMs } });
    for (const message of this.latest.values()) tab.postMessage(message);
  }

  private setAccount(accountId: number | null, knownTo: MessagePort): void {
    if (accountId === this.accountId) return;
    this.accountId = accountId;
    this.lastEventId = '';
    this.broadcast({ event: 'account' }, knownTo);
  }

  private connectIn(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.connect(), delayMs);
  }

  private wanted(): NonNullable<Stream> {
    const latestFirst = [...this.subscriptions.values()].reverse();
    const any = (part: keyof Subscription): boolean => latestFirst.some((tab) => tab[part]);
    const productIds = new Set(latestFirst.flatMap(({ productId }) => productId ?? []));
    return {
      productIds: [...productIds].slice(0, MAX_PRODUCTS).sort(),
      boards: any('boards'),
      drops: any('drop'),
      orders: !!this.accountId && (!any('showsLine') || any('showsOrders') || any('awaitsOrder')),
    };
  }

  private connect(): void {
    const { accountId } = this;
    const carries = this.wanted();
    const { productIds, boards, drops, orders } = carries;
    const product = productIds.join();
    const topics = JSON.stringify([accountId, carries]);
    if (this.stream?.topics === topics) return;
    this.stream?.source.close();
    this.stream = undefined;
    this.latest.clear();
    if (!orders && !product && !boards) return this.broadcast(this.streamStatus());

    const include = [product && 'snapshot,figures', boards && 'boards', drops && 'drop'];
    const query = {
      product,
      include: include.filter(Boolean).join(),
      ...(orders ? { lastEventId: this.lastEventId } : accountId && { exclude: 'orders' }),
    };
    const source = new EventSource(withQuery('/api/events', query));
    this.stream = { source, topics, carries };
    for (const event of EVENTS) {
      source.addEventListener(event, ({ data, lastEventId }: MessageEvent<string>) => {
        const message = { event, data: JSON.parse(data) as unknown } as HubMessage;
        // After a sign-in, the old stream is still open for a moment. Its ids are not this inbox's.
        // Nor is the 0-0 of a stream without orders, which would replay the whole inbox.
        if (orders && accountId === this.accountId && lastEventId) this.lastEventId = lastEventId;
        if (message.event === 'clock') this.clockOffsetMs = message.data.nowMs - Date.now();
        else if (message.event === 'boards') this.latest.set(event, message);
        else if ('data' in message && message.data && 'productId' in message.data) {
          this.latest.set(`${event} ${message.data.productId}`, message);
        }
        this.broadcast(message);
      });
    }
    source.onopen = () => this.broadcast(this.streamStatus());
    source.onerror = () => {
      this.latest.clear();
      this.broadcast(this.streamStatus());
      // An EventSource reconnects by itself after a broken connection, but gives up on an error
      // status.
      if (source.readyState !== EventSource.CLOSED) return;
      this.stream = undefined;
      if (this.accountId) this.broadcast({ event: 'account' }); // The status may have been 401.
      this.connectIn(RETRY_MS * (1 + Math.random()));
    };
  }

  private streamStatus(): HubMessage {
    const isOpen = this.stream?.source.readyState === EventSource.OPEN;
    return { event: 'stream', data: isOpen ? this.stream!.carries : null };
  }

  private broadcast(message: HubMessage, except?: MessagePort): void {
    for (const tab of this.subscriptions.keys()) if (tab !== except) tab.postMessage(message);
  }
}
