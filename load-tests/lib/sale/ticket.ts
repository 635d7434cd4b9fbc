/**
 * The one product that labs sell and count. A product cannot be deleted, so every run uses the same,
 * and the shop's own products keep their stock and their sales.
 */
import { dropRules, type Product } from '@doorbuster/contracts';
import type { LabContext } from '@doorbuster/lab-runner';
import { Deadline, throwIfRefused } from '@doorbuster/service-kit';

export const PRICE_CENTS = 500;

const TICKET = {
  name: 'Lab ticket',
  description: 'What the labs sell. It is sold out between them.',
  category: 'general',
  priceCents: PRICE_CENTS,
};

const deadline = (): Deadline => new Deadline(10_000);

/** Sets the product's stock, and returns its id. The stock is set to zero when the scope ends. */
export async function stockTicket(context: LabContext, units: number): Promise<number> {
  const productId = await findTicket(context);
  context.defer(() => setTicketStock(context, productId, 0));
  // A lab whose process was killed can have left a drop.
  await context.rig.drops.remove(productId, deadline());
  await setTicketStock(context, productId, units);
  return productId;
}

/** This uses RPC, because an aborted lab can no longer call the shop's API. */
export function setTicketStock(
  { rig }: LabContext,
  productId: number,
  available: number,
): Promise<unknown> {
  return rig.checkout.setStock({ productId, available }, deadline());
}

/** Sets the product's drop up, or changes it. The drop is deleted when the scope ends. */
export async function setTicketDrop(
  context: LabContext,
  productId: number,
  { opensInMs, limit }: { opensInMs: number; limit: number },
): Promise<void> {
  const { drops } = context.rig;
  const opensAt = new Date(Date.now() + opensInMs).toISOString();
  const rules = dropRules.parse({ opensAt, perAccountLimit: limit });
  context.defer(() => drops.remove(productId, deadline()));
  throwIfRefused(await drops.set({ ...rules, productId }, deadline()));
}

export async function findTicket({ rig: { catalog } }: LabContext): Promise<number> {
  const query = { q: TICKET.name, category: TICKET.category, limit: 100, cursor: undefined };
  const { items } = throwIfRefused(await catalog.list(query, deadline()));
  const isTicket = ({ name, priceCents }: Product): boolean =>
    name === TICKET.name && priceCents === PRICE_CENTS;
  return (items.find(isTicket) ?? (await catalog.create(TICKET, deadline()))).id;
}
