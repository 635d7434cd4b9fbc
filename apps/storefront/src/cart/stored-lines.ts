/** Cart lines in localStorage, which may be damaged, full or switched off. */
import type { Line, MAX_PRICE_CENTS } from '@doorbuster/contracts';
import { ApiError } from '../api/http';
import { MAX_UNITS } from './edits';

const MAX_ID = 2 ** 31 - 1;
export const HIGHEST_PRICE_CENTS: typeof MAX_PRICE_CENTS = 1_000_000_000;

const isIntegerIn = (value: unknown, min: number, max: number): boolean =>
  typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max;

function isLine(value: unknown): value is Line {
  const { productId, quantity, priceCents } = (value ?? {}) as Partial<Line>;
  return (
    isIntegerIn(productId, 1, MAX_ID) &&
    isIntegerIn(quantity, 1, MAX_UNITS) &&
    isIntegerIn(priceCents, 0, HIGHEST_PRICE_CENTS)
  );
}

/** One line per product, sorted by product. Anything that is not a valid line is left out. */
export function loadLines(key: string): Line[] {
  try {
    const lines = (JSON.parse(localStorage.getItem(key) ?? '[]') as unknown[]).filter(isLine);
    const byProduct = new Map(lines.map((line) => [line.productId, line]));
    return [...byProduct.values()].sort((a, b) => a.productId - b.productId);
  } catch {
    return [];
  }
}

export function storeLines(key: string, lines: Line[]): void {
  try {
    if (lines.length > 0) localStorage.setItem(key, JSON.stringify(lines));
    else localStorage.removeItem(key);
  } catch {
    throw new ApiError({
      type: 'about:blank',
      title: 'Forbidden',
      status: 403,
      code: 'forbidden',
      detail: 'This browser cannot store your cart, because its storage is full or switched off',
    });
  }
}
