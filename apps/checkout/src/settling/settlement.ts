import type { Charge, SettledOrder, StockLevel } from '@doorbuster/contracts';
import {
  Batcher,
  Database,
  defineStatement,
  tracesOfBatch,
  type Queryable,
} from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Books, type News } from '../books.js';
import { ORDER_WEIGHT } from '../order-rows.js';
import { addSales } from '../sales.js';
import { lockStock, moveStock } from '../stock-rows.js';

export interface Due extends Omit<Charge, 'key'> {
  id: number;
  lineCount: number;
}

type Verdict = { due: Due; status: SettledOrder['status'] };

const findDue = defineStatement<Due>(
  'find-due',
  `SELECT id, account_id AS "accountId", total_cents AS "amountCents", cardinality(product_ids) AS "lineCount"
   FROM orders WHERE id = ANY($1) AND status = 'reserved'`,
);

// Two workers can hold the same order. Only one of them deletes its row from `unsettled`, and the
// rest of the transaction is about the orders that this statement returns.
const closeOrders = defineStatement<SettledOrder>(
  'close-orders',
  `WITH won AS (
     DELETE FROM unsettled WHERE order_id = ANY(ARRAY(
       SELECT order_id FROM unsettled WHERE order_id = ANY($1) ORDER BY order_id FOR UPDATE))
     RETURNING order_id)
   UPDATE orders SET status = CASE WHEN id = ANY($2) THEN 'declined' ELSE 'confirmed' END
   WHERE id = ANY(ARRAY(SELECT order_id FROM won))
   RETURNING id, account_id AS "accountId", status, total_cents AS "totalCents"`,
);

const sumUnits = defineStatement<{ productId: number; units: number }>(
  'sum-units',
  `SELECT product_id AS "productId", sum(quantity) AS units
   FROM order_lines WHERE order_id = ANY($1) GROUP BY product_id`,
);

/** Takes orders from `reserved` to their final state, once each, many to a transaction. */
@Injectable()
export class Settlement {
  private readonly counted: Counter<'status'>;
  private readonly lookUps = new Batcher<number, Due | undefined>({
    name: 'look up amounts due',
    maxWeight: 1000,
    run: async (ids) => {
      const byId = new Map((await findDue(this.database, ids)).map((due) => [due.id, due]));
      return ids.map((id) => byId.get(id));
    },
  });
  private readonly verdicts = new Batcher<Verdict, void>({
    name: 'settle orders',
    maxWeight: 10_000,
    weigh: ({ due }) => ORDER_WEIGHT + due.lineCount,
    run: async (verdicts) => {
      const settled = await this.books.change((tx) => write(tx, verdicts));
      for (const { status } of settled) this.counted.inc({ status });
      return verdicts.map(() => undefined);
    },
  });

  constructor(
    private readonly database: Database,
    private readonly books: Books,
    registry: Registry,
  ) {
    this.counted = new Counter({
      name: 'worker_orders_total',
      help: 'Orders that this worker took to a final state',
      labelNames: ['status'],
      registers: [registry],
    });
  }

  /** Nothing is due for an order that is settled or unknown. What a Stream says is never charged. */
  amountDue(orderId: number): Promise<Due | undefined> {
    return this.lookUps.add(orderId);
  }

  settle(due: Due, status: Verdict['status']): Promise<void> {
    return this.verdicts.add({ due, status });
  }
}

async function write(
  tx: Queryable,
  verdicts: Verdict[],
): Promise<{ result: SettledOrder[]; news?: News }> {
  const settled = await closeOrders(
    tx,
    verdicts.map(({ due }) => due.id),
    verdicts.filter(({ status }) => status === 'declined').map(({ due }) => due.id),
  );
  if (settled.length === 0) return { result: settled };

  const confirmed = settled.filter(({ status }) => status === 'confirmed').map(({ id }) => id);
  const declined = settled.filter(({ status }) => status === 'declined').map(({ id }) => id);
  const sales = confirmed.length > 0 ? await addSales(tx, confirmed) : [];
  const stock = declined.length > 0 ? await returnStock(tx, declined) : [];
  const traces = tracesOfBatch(verdicts, ({ due }) => due.id);
  return { result: settled, news: { settled, sales, stock, traces } };
}

async function returnStock(tx: Queryable, orderIds: number[]): Promise<StockLevel[]> {
  const returned = await sumUnits(tx, orderIds);
  // The rows are there since the orders were placed, so no opening stock is needed.
  await lockStock(
    tx,
    returned.map(({ productId }) => ({ productId, openingStock: 0 })),
  );
  return moveStock(tx, new Map(returned.map(({ productId, units }) => [productId, units])));
}
