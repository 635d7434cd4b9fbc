/** This tab's end of the event stream: it tells the hub what it shows, and applies the news. */
import type { Product, Receipt } from '@doorbuster/contracts';
import { createStore } from '@doorbuster/ui/store';
import { useEffect } from 'react';
import { client, overwrite, readAgain } from '../api/client';
import { Hub } from './hub';
import type { News, Stream, Wish } from './messages';

export const stream = createStore<Stream>(null);
/** The order that was confirmed or declined last, until its message is dismissed. */
export const settledOrder = createStore<Receipt | null>(null);

const hub = findHub();
const wish: Wish = {};
const sendWish = (): void => hub.postMessage(wish);

hub.onmessage = ({ data }: MessageEvent<News>) => apply(data);
addEventListener('pagehide', () => hub.postMessage(null));
addEventListener('pageshow', sendWish);
// When the tabs show more products than one stream carries, the latest wishes win.
addEventListener('focus', sendWish);

function findHub(): MessagePort {
  if (typeof SharedWorker !== 'undefined') {
    return new SharedWorker(new URL('./hub.worker.ts', import.meta.url)).port;
  }
  // Some phones have no shared workers. There each tab has a hub of its own.
  const { port1, port2 } = new MessageChannel();
  new Hub().join(port1);
  return port2;
}

function apply(news: News): void {
  switch (news.event) {
    case 'price': {
      const { productId, ...change } = news.data;
      client.setQueryData<Product>(['product', productId], (old) => old && { ...old, ...change });
      return;
    }
    case 'stock':
      return void overwrite(['stock', news.data.productId], news.data);
    case 'order':
      settledOrder.update(() => news.data);
      void readAgain(['cart']); // The order may have been placed on another device.
      return void readAgain(['orders']);
    case 'resync':
      return void readAgain(['orders']);
    case 'account':
      return void readAgain(['account']);
    case 'stream':
      stream.update(() => news.data);
      if (news.data) catchUp();
  }
}

/** A new stream sends only what happens from now on. What came before has to be read. */
function catchUp(): void {
  void readAgain(['orders']);
  if (wish.productId === undefined) return;
  void readAgain(['product', wish.productId]);
  void readAgain(['stock', wish.productId]);
}

export const useIsLive = (productId: number): boolean =>
  stream.use()?.productIds.includes(productId) ?? false;

/** Keeps a product's price and stock live, or an account's orders, while a component shows them. */
export function useLive<Part extends keyof Wish>(part: Part, value: Wish[Part]): void {
  useEffect(() => {
    wish[part] = value;
    sendWish();
    return () => {
      wish[part] = undefined;
      sendWish();
    };
  }, [part, value]);
}
