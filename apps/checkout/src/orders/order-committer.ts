/**
 * Group commit. A transaction locks a product's stock row until it is flushed to disk. If each order
 * has its own transaction, disk flushes limit the order rate. Here the orders that arrive during one
 * commit share the next. The row is locked once, and a batch needs as many statements as one order.
 */
import { isRefusal, refuse, type Refusal } from '@doorbuster/contracts';
import { LiveSettings } from '@doorbuster/platform';
import {
  Batcher,
  defineStatement,
  awaitInSequence,
  tracesOfBatch,
  type Deadline,
  type Queryable,
} from '@doorbuster/service-kit';
import { Injectable } from '@nestjs/common';
import pg from 'pg';
import { Histogram, Registry } from 'prom-client';
import { StockCircuitBreaker, STOCK_LOCKED } from '../inventory/stock-circuit-breaker.js';
import { UnitOfWork, type WithEvents } from '../database/unit-of-work.js';
import { readDropChecks } from '../drops/read-drop-checks.js';
import {
  LARGE_ORDER_LINES,
  ORDER_COLUMNS,
  ORDER_WEIGHT,
  toColumns,
  toLines,
  type OrderRow,
} from './order-rows.js';
import { lockStock, adjustStock } from '../inventory/stock-rows.js';
import { Backlog } from './backlog.js';
import { decide, orderKey, type Attempt, type OrderIdentity, type PlacedOrder } from './decide.js';

/** An order weighs `ORDER_WEIGHT`, plus 1 for each of its lines. */
const MAX_BATCH_WEIGHT = 5000;
const MAX_TRIES = 3;
/** Postgres's codes for a unique violation and a deadlock. */
const RETRYABLE_CODES = ['23505', '40P01'];
const TOO_LATE = refuse('unavailable', 'The order waited too long. Try again with the same key');

type Outcome = PlacedOrder | Refusal;
type PendingAttempt = { attempt: Attempt; productIds: number[]; deadline: Deadline };

const SELECT_ORDERS = `SELECT ${ORDER_COLUMNS}, account_id AS "accountId",
                             idempotency_key AS "idempotencyKey", cart_revision AS "cartRevision"`;

// A revision's first 18 characters identify its cart, and stay the same through every edit.
const findExisting = defineStatement<OrderRow & OrderIdentity>(
  'find-existing-orders',
  `${SELECT_ORDERS} FROM unnest($1::bigint[], $2::text[]) AS requested (account, key)
   JOIN orders ON account_id = account AND idempotency_key = key
   UNION ALL
   ${SELECT_ORDERS} FROM unnest($3::text[]) AS requested (revision)
   JOIN orders ON left(cart_revision, 18) = left(revision, 18)
   WHERE cart_revision IS NOT NULL`,
);

const insertOrders = defineStatement<{ id: number; accountId: number; idempotencyKey: string }>(
  'insert-orders',
  `WITH placed AS (
     INSERT INTO orders (account_id, idempotency_key, cart_revision, total_cents, product_ids, quantities, prices_cents)
     SELECT * FROM json_to_recordset($1) AS new_order (
       "accountId" bigint, "idempotencyKey" text, "cartRevision" text, "totalCents" bigint,
       "productIds" integer[], quantities integer[], "pricesCents" integer[])
     RETURNING id, account_id AS "accountId", idempotency_key AS "idempotencyKey"
   ), listed_as_unsettled AS (INSERT INTO unsettled SELECT id FROM placed)
   SELECT * FROM placed`,
);

@Injectable()
export class OrderCommitter {
  private readonly batchSizes: Histogram;
  private readonly batcher = new Batcher<PendingAttempt, Outcome>({
    name: 'commit orders',
    maxWeight: MAX_BATCH_WEIGHT,
    heavyAbove: ORDER_WEIGHT + LARGE_ORDER_LINES,
    weigh: ({ attempt: { quote, requestedLines } }) =>
      ORDER_WEIGHT + ((isRefusal(quote) ? requestedLines : quote.lines)?.length ?? 0),
    run: (batch) => this.commitAll(batch),
  });

  constructor(
    private readonly unitOfWork: UnitOfWork,
    private readonly breaker: StockCircuitBreaker,
    private readonly backlog: Backlog,
    private readonly settings: LiveSettings,
    registry: Registry,
  ) {
    this.batchSizes = new Histogram({
      name: 'checkout_batch_orders',
      help: 'Attempts to order that shared a transaction',
      buckets: [1, 2, 5, 10, 25, 50, 100, 250],
      registers: [registry],
    });
  }

  async commit(attempt: Attempt, deadline: Deadline): Promise<Outcome> {
    const { quote } = attempt;
    const productIds = isRefusal(quote) ? [] : quote.lines.map(({ productId }) => productId);
    const pending = { attempt, productIds, deadline };
    for (;;) {
      const outcome =
        this.settings.current.groupCommit === 'on'
          ? await this.batcher.add(pending)
          : (await this.commitAll([pending]))[0]!;
      if (outcome !== STOCK_LOCKED) return outcome;
      if (!(await this.breaker.waitUntilClosed(productIds, deadline))) return outcome;
    }
  }

  // Two replicas can insert one key at once, if the shopper's lock was lost and the orders share
  // no stock row. A unique index stops the second, and its next try finds the first one's order.
  private async commitAll(batch: PendingAttempt[]): Promise<Outcome[]> {
    this.batchSizes.observe(batch.length);
    const productIds = batch.flatMap((pending) => pending.productIds);
    for (let tries = 1; ; tries++) {
      try {
        return await this.breaker.retry(productIds, () => {
          const attempts = batch.map((pending) => this.refuseIfLateOrLocked(pending));
          return this.unitOfWork.run((tx) => this.write(tx, attempts));
        });
      } catch (error) {
        if (!(error instanceof pg.DatabaseError && RETRYABLE_CODES.includes(error.code!)))
          throw error;
        if (tries === MAX_TRIES)
          throw new Error('The batch kept conflicting with other replicas', { cause: error });
      }
    }
  }

  /** An attempt that is refused here stays in its batch, where a repeated key is still answered. */
  private refuseIfLateOrLocked({ attempt, productIds, deadline }: PendingAttempt): Attempt {
    if (deadline.remainingMs === 0) return { ...attempt, quote: TOO_LATE };
    return this.breaker.isOpenForAny(productIds) ? { ...attempt, quote: STOCK_LOCKED } : attempt;
  }

  private async write(tx: Queryable, attempts: Attempt[]): Promise<WithEvents<Outcome[]>> {
    const products = attempts.flatMap(({ quote }) => (isRefusal(quote) ? [] : quote.products));
    // Lock the stock first, and look for existing orders second. The other way round:
    //   replica A: locks the row, and takes the last unit for key K
    //   replica B: looks for K, and finds nothing
    //   replica A: COMMIT
    //   replica B: locks the row, and tells the retry of K that it is sold out
    // The two share a round trip, and Postgres starts the second when the first has ended.
    const [{ available, drops }, existing] = await awaitInSequence(
      lockStock(tx, [...new Set(products)]),
      existingOrders(tx, attempts),
    );
    const accountIds = attempts.map(({ accountId }) => accountId);
    const rules = await readDropChecks(tx, drops, accountIds);
    const { outcomes, newOrders, stockChanges } = decide(attempts, existing, available, rules);
    if (newOrders.length === 0) return { result: outcomes };

    const [, stock] = await awaitInSequence(
      insertAndSetIds(tx, newOrders),
      adjustStock(tx, stockChanges),
    );
    this.backlog.grow(newOrders.length);
    const reservedOrderIds = newOrders.map(({ id }) => id);
    const traces = tracesOfBatch(
      outcomes,
      (outcome) => newOrders.find((order) => order === outcome)?.id,
    );
    return { result: outcomes, events: { reservedOrderIds, stock, traces } };
  }
}

async function existingOrders(tx: Queryable, attempts: Attempt[]): Promise<PlacedOrder[]> {
  const rows = await findExisting(
    tx,
    attempts.map(({ accountId }) => accountId),
    attempts.map(({ idempotencyKey }) => idempotencyKey),
    attempts.map(({ cartRevision }) => cartRevision),
  );
  return rows.map((row) => ({ ...row, lines: toLines(row) }));
}

async function insertAndSetIds(tx: Queryable, newOrders: PlacedOrder[]): Promise<void> {
  const rows = newOrders.map(({ accountId, idempotencyKey, cartRevision, totalCents, lines }) => ({
    accountId,
    idempotencyKey,
    cartRevision,
    totalCents,
    ...toColumns(lines),
  }));
  const byKey = new Map(newOrders.map((order) => [orderKey(order), order]));
  for (const row of await insertOrders(tx, JSON.stringify(rows)))
    byKey.get(orderKey(row))!.id = row.id;
}
