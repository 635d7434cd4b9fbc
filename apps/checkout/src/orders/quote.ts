import {
  MAX_TOTAL_CENTS,
  noSuchProduct,
  refuse,
  type Line,
  type ProductPricing,
  type Refusal,
} from '@doorbuster/contracts';
import type { AdmissionByDrop } from '../drops/drop-checks.js';
import type { PricingById } from '../inventory/pricing.service.js';

/** Lines that may be sold at the prices they name, if there is stock. */
export interface Quote {
  lines: Line[];
  totalCents: number;
  products: ProductPricing[];
  admissions?: AdmissionByDrop;
}

/**
 * Sums the lines of each product, in order of product. Lines that disagree on its price stay
 * separate: at least one of them is wrong, and `quote` will say so.
 */
export function sumLines(lines: readonly Line[]): Line[] {
  const sorted = lines.toSorted((a, b) => a.productId - b.productId || a.priceCents - b.priceCents);
  const summed: Line[] = [];
  for (const { productId, quantity, priceCents } of sorted) {
    const last = summed.at(-1);
    if (last?.productId === productId && last.priceCents === priceCents) last.quantity += quantity;
    else summed.push({ productId, quantity, priceCents });
  }
  return summed;
}

/** Checks each line's price against the current price, and computes the total. */
export function quote(lines: Line[], prices: PricingById): Quote | Refusal {
  const products: ProductPricing[] = [];
  const changed = new Map<number, number>();
  let totalCents = 0;
  for (const { productId, quantity, priceCents } of lines) {
    const product = prices.get(productId);
    if (!product) return noSuchProduct(productId);
    if (product.priceCents !== priceCents) changed.set(productId, product.priceCents);
    products.push(product);
    totalCents += quantity * priceCents;
  }
  if (changed.size > 0) {
    const items = [...changed].map(([productId, priceCents]) => ({ productId, priceCents }));
    return refuse('price-changed', 'Some prices have changed. `items` has the current ones', {
      extra: { items },
    });
  }
  // Rounding starts only above the limit, and never takes a sum back below it.
  if (totalCents > MAX_TOTAL_CENTS) {
    return refuse('invalid-request', `The total must be at most ${MAX_TOTAL_CENTS} cents`);
  }
  return { lines, totalCents, products };
}
