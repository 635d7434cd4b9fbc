/**
 * This tab's end of the event stream: it tells the hub what it shows, and applies the hub's
 * messages.
 */
import type { Drop, HomePageData, Product, Receipt } from '@doorbuster/contracts';
import { createStore } from '@doorbuster/ui/store';
import { useEffect } from 'react';
import { client, overwrite, refetchQuery } from '../api/client';
import { cacheProduct } from '../api/products';
import { Hub } from './hub';
import type { HubMessage, Stream, Subscription } from './messages';

export const stream = createStore<Stream>(null);
/** The order that was confirmed or declined last, until its message is dismissed. */
export const settledOrder = createStore<Receipt | null>(null);
/** The drops that the open stream has delivered, by product. Null is a product without a drop. */
export const drops = createStore<Record<number, Drop | null>>({});
/** How far the server's clock is ahead of this device's, which may be hours wrong. */
export const clockOffsetMs = createStore(0);

/** An order's event can be missed, so a tab does not wait for it for ever. */
const AWAIT_ORDER_MS = 60_000;
let awaitedOrder: { id: number; timer: ReturnType<typeof setTimeout> } | undefined;

const hub = findHub();
const subscription: Subscription = {};
const sendSubscription = (): void => hub.postMessage(subscription);

hub.onmessage = ({ data }: MessageEvent<HubMessage>) => apply(data);
addEventListener('pagehide', () => hub.postMessage(null));
addEventListener('pageshow', sendSubscription);
// When the tabs show more products than one stream carries, the latest subscriptions win.
addEventListener('focus', sendSubscription);

function findHub(): MessagePort {
  if (typeof SharedWorker !== 'undefined') {
    return new SharedWorker(new URL('./hub.worker.ts', import.meta.url)).port;
  }
  // Some phones have no shared workers. There each tab has a hub of its own.
  const { port1, port2 } = new MessageChannel();
  new Hub().join(port1);
  return port2;
}

function apply(message: HubMessage): void {
  switch (message.event) {
    case 'price': {
      const { productId, ...change } = message.data;
      client.setQueryData<Product>(['product', productId], (old) => old && { ...old, ...change });
      return void overwrite(['price', productId], message.data);
    }
    case 'stock':
    case 'figures':
      return void overwrite([message.event, message.data.productId], message.data);
    case 'boards': {
      const boards = message.data;
      if (boards.featured) cacheProduct(boards.featured);
      client.setQueryData<HomePageData>(['home'], (old) => old && { ...old, boards });
      return;
    }
    case 'drop': {
      const drop = message.data;
      const shown = drop.state === 'none' ? null : drop;
      return drops.update((known) => ({ ...known, [drop.productId]: shown }));
    }
    case 'clock':
      return clockOffsetMs.update(() => message.data.nowMs - Date.now());
    case 'order':
      if (message.data.id === awaitedOrder?.id) awaitOrder(undefined);
      settledOrder.update(() => message.data);
      void refetchQuery(['cart']); // The order may have been placed on another device.
      return void refetchQuery(['orders']);
    case 'resync':
      return void refetchQuery(['orders']);
    case 'account':
      return void refetchQuery(['account']);
    case 'stream':
      stream.update(() => message.data);
      drops.update((known) => onlyCarried(known, message.data));
      // A new stream has only the order events that happen from now on.
      if (message.data?.orders) void refetchQuery(['orders']);
  }
}

function onlyCarried<Value>(known: Record<number, Value>, by: Stream): Record<number, Value> {
  const isCarried = (id: string): boolean => !!by?.drops && by.productIds.includes(Number(id));
  return Object.fromEntries(Object.entries(known).filter(([id]) => isCarried(id)));
}

/** Keeps order events coming until this order is settled, whichever page the shopper goes to. */
export function awaitOrder(id: number | undefined): void {
  clearTimeout(awaitedOrder?.timer);
  awaitedOrder = id ? { id, timer: setTimeout(awaitOrder, AWAIT_ORDER_MS, undefined) } : undefined;
  subscription.awaitsOrder = awaitedOrder && true;
  sendSubscription();
}

/** An open stream carries this product. */
export const useIsWatched = (productId: number): boolean =>
  stream.use()?.productIds.includes(productId) ?? false;

/** Keeps a product, the boards or an account's orders live, while a component shows them. */
export function useLive<Part extends keyof Subscription>(
  part: Part,
  value: Subscription[Part],
): void {
  useEffect(() => {
    subscription[part] = value;
    sendSubscription();
    return () => {
      subscription[part] = undefined;
      sendSubscription();
    };
  }, [part, value]);
}
