/** The rules of the drops in one batch of orders. It does no I/O. */
import { refuse, type Line, type Refusal } from '@doorbuster/contracts';

/** A drop as the order's transaction sees it, by the clock of Postgres. */
export interface DropTerms {
  id: number;
  opensInMs: number;
  perAccountLimit: number;
}

export interface BoughtUnits {
  accountId: number;
  productId: number;
  units: number;
}

/** Whether the shopper is admitted, for each drop that was checked. */
export type AdmissionByDrop = ReadonlyMap<number, boolean>;

export interface DropPurchase {
  dropId: number;
  /** What the account may still buy after this order. */
  unitsLeft: number;
}

/** The transaction found a drop that this replica did not know when it checked the admissions. */
export const DROP_IS_NEW = refuse(
  'unavailable',
  'A drop has just been set up for a product. Try again with the same key',
);

export class DropChecks {
  private readonly bought = new Map<string, number>();

  constructor(
    private readonly byProduct: ReadonlyMap<number, DropTerms> = new Map(),
    bought: readonly BoughtUnits[] = [],
  ) {
    for (const { accountId, productId, units } of bought)
      this.bought.set(`${accountId} ${productId}`, units);
  }

  /** The lines must be summed, with one line per product. */
  checkTimeAndLimit(accountId: number, lines: readonly Line[]): Refusal | undefined {
    for (const [{ productId, quantity }, { opensInMs, perAccountLimit }] of this.inDrops(lines)) {
      if (opensInMs > 0) {
        const detail = `The drop of product ${productId} has not opened yet`;
        return refuse('not-open', detail, { extra: { productId }, retryAfterMs: opensInMs });
      }
      const unitsLeft = this.unitsLeft(accountId, productId);
      if (quantity > unitsLeft) {
        const detail = `The limit for product ${productId} is ${perAccountLimit} per account. You can buy ${unitsLeft} more`;
        return refuse('limit-reached', detail, {
          extra: { productId, perAccountLimit, unitsLeft },
        });
      }
    }
    return undefined;
  }

  checkAdmission(lines: readonly Line[], admissions?: AdmissionByDrop): Refusal | undefined {
    for (const [{ productId }, { id }] of this.inDrops(lines)) {
      if (!admissions?.has(id)) return DROP_IS_NEW;
      if (admissions.get(id)) continue;
      const detail = `It is not your turn to buy product ${productId}. Join its queue, and wait to be admitted`;
      return refuse('not-admitted', detail, { extra: { productId } });
    }
    return undefined;
  }

  /** Counts an accepted order against the limits, for the later orders of the batch. */
  record(accountId: number, lines: readonly Line[]): DropPurchase[] {
    return this.inDrops(lines).map(([{ productId, quantity }, { id }]) => {
      const key = `${accountId} ${productId}`;
      this.bought.set(key, (this.bought.get(key) ?? 0) + quantity);
      return { dropId: id, unitsLeft: this.unitsLeft(accountId, productId) };
    });
  }

  private unitsLeft(accountId: number, productId: number): number {
    const bought = this.bought.get(`${accountId} ${productId}`) ?? 0;
    return Math.max(0, this.byProduct.get(productId)!.perAccountLimit - bought);
  }

  private inDrops(lines: readonly Line[]): [Line, DropTerms][] {
    return lines
      .filter(({ productId }) => this.byProduct.has(productId))
      .map((line) => [line, this.byProduct.get(line.productId)!]);
  }
}
