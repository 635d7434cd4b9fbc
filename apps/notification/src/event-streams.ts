import { once } from 'node:events';
import { noSuchProduct, refuse, type Refusal, type StreamRequest } from '@doorbuster/contracts';
import { isOutOfMemory } from '@doorbuster/redis-patterns';
import { Injectable } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';
import { withId, type Listener } from './frames.js';
import { OrderFeeds } from './orders/order-feeds.js';
import { ProductFeeds } from './products/product-feeds.js';

/** A stream with no inbox gets an id too, so that a reconnection can be told from a first visit. */
const NO_INBOX_ID = '0-0';

const NO_MEMORY = refuse(
  'unavailable',
  'The shop is short of memory for order events. Read your orders instead',
  { retryAfterMs: 60_000 },
);

/** Puts one listener's stream together from the feeds of their products and of their orders. */
@Injectable()
export class EventStreams {
  private readonly open: Gauge;

  constructor(
    private readonly products: ProductFeeds,
    private readonly orders: OrderFeeds,
    registry: Registry,
  ) {
    this.open = new Gauge({
      name: 'notification_streams',
      help: 'Event streams that are open',
      registers: [registry],
    });
  }

  /** Lasts as long as the stream. Once it has sent anything, no later event will be missed. */
  async serve(request: StreamRequest, listener: Listener): Promise<Refusal | undefined> {
    const { products, session, lastEventId } = request;
    const feeds = [...new Set(products)].map((id) => this.products.hold(id));
    this.open.inc();
    try {
      const [orders, ...exists] = await Promise.all([
        session && this.orders.open(session, lastEventId),
        ...feeds.map((feed) => feed.exists),
      ]);
      const unknown = feeds[exists.indexOf(false)];
      if (unknown) return noSuchProduct(unknown.productId);
      if (listener.gone.aborted) return undefined;

      listener.send(orders?.missed ?? withId(NO_INBOX_ID));
      for (const feed of feeds) {
        // A product has no history worth replaying: whoever was away gets its latest state.
        if (lastEventId) feed.sendLatestTo(listener);
        feed.listeners.add(listener);
      }
      await (orders ? orders.follow(listener) : once(listener.gone, 'abort'));
      return undefined;
    } catch (error) {
      if (isOutOfMemory(error)) return NO_MEMORY;
      throw error;
    } finally {
      this.open.dec();
      for (const feed of feeds) {
        feed.listeners.delete(listener);
        this.products.release(feed);
      }
    }
  }
}
