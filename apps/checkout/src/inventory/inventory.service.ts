import { noSuchProduct, type Refusal, type StockLevel } from '@doorbuster/contracts';
import { Batcher, defineStatement, type Deadline, type Queryable } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { IndexedDatabase } from '../database/indexed-database.js';
import { StockCircuitBreaker, STOCK_LOCKED } from './stock-circuit-breaker.js';
import { UnitOfWork, type WithEvents } from '../database/unit-of-work.js';
import { lockStock, STOCK_COLUMNS } from './stock-rows.js';
import { PricingService } from './pricing.service.js';

const findStock = defineStatement<StockLevel>(
  'find-stock',
  `SELECT ${STOCK_COLUMNS} FROM stock WHERE product_id = ANY($1)`,
);

// `supplied` moves by as much as `available`, so it still equals available plus ordered units.
const setStock = defineStatement<StockLevel>(
  'set-stock',
  `UPDATE stock SET available = $2, supplied = supplied + $2 - available, version = version + 1
   WHERE product_id = $1 RETURNING ${STOCK_COLUMNS}`,
);

/** Reads and sets stock levels. A product without a stock row still has catalog's opening stock. */
@Injectable()
export class InventoryService {
  private readonly rows = new Batcher<number, StockLevel | undefined>({
    name: 'read stock',
    maxWeight: 1000,
    run: async (productIds) => {
      const rows = await findStock(this.database, productIds);
      const byId = new Map(rows.map((row) => [row.productId, row]));
      return productIds.map((productId) => byId.get(productId));
    },
  });

  constructor(
    private readonly database: IndexedDatabase,
    private readonly unitOfWork: UnitOfWork,
    private readonly breaker: StockCircuitBreaker,
    private readonly pricing: PricingService,
  ) {}

  async level(productId: number): Promise<StockLevel | Refusal<'not-found'>> {
    const row = await this.rows.add(productId);
    if (row) return row;
    const product = await this.pricing.forStock(productId);
    if (!product) return noSuchProduct(productId);
    return { productId, available: product.openingStock, version: 0 };
  }

  set(productId: number, available: number, deadline: Deadline): Promise<StockLevel | Refusal> {
    return this.withLockedStock(productId, deadline, async (tx) => {
      const stock = await setStock(tx, productId, available);
      return { result: stock[0]!, events: { stock } };
    });
  }

  /** Runs `work` in a transaction in which the product's stock row exists and is locked. */
  async withLockedStock<Result>(
    productId: number,
    deadline: Deadline,
    work: (tx: Queryable) => Promise<WithEvents<Result>>,
  ): Promise<Result | Refusal> {
    const product = await this.pricing.forStock(productId);
    if (!product) return noSuchProduct(productId);
    return this.breaker.retry<Result | Refusal>([productId], async () => {
      if (!(await this.breaker.waitUntilClosed([productId], deadline))) return STOCK_LOCKED;
      return this.unitOfWork.run(async (tx) => {
        await lockStock(tx, [product]);
        return work(tx);
      });
    });
  }
}
