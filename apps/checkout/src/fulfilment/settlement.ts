import type { Charge, SettledOrder } from '@doorbuster/contracts';
import { Batcher, defineStatement, tracesOfBatch } from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { IndexedDatabase } from '../database/indexed-database.js';
import { StockCircuitBreaker } from '../inventory/stock-circuit-breaker.js';
import { UnitOfWork } from '../database/unit-of-work.js';
import { LARGE_ORDER_LINES, ORDER_WEIGHT } from '../orders/order-rows.js';
import { settleOrders, type FinalState } from './settle-orders.js';

/** Under load, this delays a confirmation a little, and makes far fewer transactions. */
const LINGER_MS = 25;

interface AmountDue extends Omit<Charge, 'key'> {
  id: number;
  productIds: number[];
  timesHeld: number;
}

type Closing = FinalState & Pick<AmountDue, 'productIds'>;

const findDue = defineStatement<AmountDue>(
  'find-due',
  `SELECT id, account_id AS "accountId", total_cents AS "amountCents", product_ids AS "productIds",
          times_held AS "timesHeld"
   FROM unsettled JOIN orders ON id = order_id WHERE order_id = ANY($1)`,
);

/** Takes orders from `reserved` to their final state, exactly once, many per transaction. */
@Injectable()
export class Settlement {
  private readonly settledOrders: Counter<'status'>;
  private readonly lookUps = new Batcher<number, AmountDue | undefined>({
    name: 'look up amounts due',
    maxWeight: 1000,
    lingerMs: LINGER_MS,
    run: async (ids) => {
      const byId = new Map((await findDue(this.database, ids)).map((due) => [due.id, due]));
      return ids.map((id) => byId.get(id));
    },
  });
  private readonly closings = new Batcher<Closing, boolean>({
    name: 'settle orders',
    maxWeight: 10_000,
    lingerMs: LINGER_MS,
    heavyAbove: ORDER_WEIGHT + LARGE_ORDER_LINES,
    weigh: ({ productIds }) => ORDER_WEIGHT + productIds.length,
    run: (batch) => this.breaker.retry(batch.flatMap(stockToReturn), () => this.closeAll(batch)),
  });

  constructor(
    private readonly database: IndexedDatabase,
    private readonly unitOfWork: UnitOfWork,
    private readonly breaker: StockCircuitBreaker,
    registry: Registry,
  ) {
    this.settledOrders = new Counter({
      name: 'worker_orders_total',
      help: 'Orders that this worker took to a final state',
      labelNames: ['status'],
      registers: [registry],
    });
  }

  /** Read from Postgres, not the queue. Nothing is due for a settled, held or unknown order. */
  amountDue(orderId: number): Promise<AmountDue | undefined> {
    return this.lookUps.add(orderId);
  }

  async settle({ id, productIds }: AmountDue, status: SettledOrder['status']): Promise<void> {
    if (await this.closings.add({ id, status, productIds })) return;
    throw new Error(`The stock of order ${id} is locked, and cannot be returned yet`);
  }

  /** Returns false for each order that was left out because its stock is locked. */
  private async closeAll(batch: Closing[]): Promise<boolean[]> {
    const included = batch.map((closing) => !this.breaker.isOpenForAny(stockToReturn(closing)));
    const orders = batch.filter((_, index) => included[index]);
    const settled = await this.unitOfWork.run(async (tx) => {
      const { result, events } = await settleOrders(tx, orders);
      if (events) events.traces = tracesOfBatch(batch, ({ id }) => id);
      return { result, events };
    });
    for (const { status } of settled) this.settledOrders.inc({ status });
    return included;
  }
}

function stockToReturn({ status, productIds }: Closing): number[] {
  return status === 'declined' ? productIds : [];
}
