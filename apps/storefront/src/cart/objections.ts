import { count, money } from '../format';
import type { Change } from './edits';
import type { Till } from './use-till';

/** Why checkout refused a line, and the change that answers it. */
export interface Objection {
  words: string;
  change: Change;
}

/** A `sold-out` problem lists what is left, and a `price-changed` one the current prices. */
type Named = { productId: number } & ({ available: number } | { priceCents: number });

/** A refusal is about one revision. It says nothing about the cart after an edit or an order. */
export function objectionsOf({ cart, checkout }: Till): Objection[] {
  if (checkout.variables !== cart.data?.revision) return [];
  return ((checkout.error?.problem.items ?? []) as Named[]).map((named) => {
    if ('priceCents' in named) return { words: `Now ${money(named.priceCents)}`, change: named };
    const { productId, available } = named;
    const words = available > 0 ? `Only ${count(available)} left` : 'Sold out';
    return { words, change: { productId, quantity: available } };
  });
}
