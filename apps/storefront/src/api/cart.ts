import type { Cart, Line } from '@doorbuster/contracts';
import { call, get } from './http';

export const getCart = (): Promise<Cart> => get('/api/cart');

/** Always with a price. Without one, the line would take the current price, seen or not. */
export const putLine = ({ productId, quantity, priceCents }: Line): Promise<Cart> =>
  call('PUT', `/api/cart/items/${productId}`, { quantity, priceCents });
