/** Cart lines in localStorage, which may be damaged, full or switched off. */
import type { Line, MAX_PRICE_CENTS } from '@doorbuster/contracts';
import { ApiError } from '../api/http';
import { MOST_UNITS } from './edits';

const HIGHEST_ID = 2 ** 31 - 1;
const HIGHEST_PRICE_CENTS: typeof MAX_PRICE_CENTS = 1_000_000_000;

const isWhole = (value: unknown, least: number, most: number): boolean =>
  typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most;

function isLine(value: unknown): value is Line {
  const { productId, quantity, priceCents } = (value ?? {}) as Partial<Line>;
  return (
    isWhole(productId, 1, HIGHEST_ID) &&
    isWhole(quantity, 1, MOST_UNITS) &&
    isWhole(priceCents, 0, HIGHEST_PRICE_CENTS)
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
