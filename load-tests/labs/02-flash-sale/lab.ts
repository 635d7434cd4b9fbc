import { audit } from '@doorbuster/audit';
import { numberSetting } from '@doorbuster/contracts';
import { ratio } from '@doorbuster/diagnosis';
import { formatFigure } from '@doorbuster/formatting';
import type { Lab, LabContext, Overrides, ValuesOf } from '@doorbuster/lab-runner';
import { EXIT_PATH } from '@doorbuster/platform/admin';
import { withConnection } from '@doorbuster/service-kit/postgres';
import type { Replica } from '@doorbuster/service-kit/registry';
import { PRICE_CENTS, stockTicket } from '../../lib/sale/ticket.js';
import { metrics, type Metrics } from './metrics.js';
import { judge, tell } from './verdict.js';

/** Slow enough that a worker is in the middle of charges when it dies. */
const PAYMENT_DELAY_MS = 1000;

const options = {
  stock: numberSetting({ min: 50, max: 100_000 }, 600, 'Units on sale'),
  attempts: numberSetting({ min: 100, max: 100_000 }, 900, 'Attempts to order one unit'),
  shoppers: numberSetting({ min: 1, max: 1000 }, 60, 'Shoppers who order at the same time'),
};
type Options = ValuesOf<typeof options>;

export default {
  summary: 'A crowd buys scarce stock while a worker dies',
  options,
  variants: {
    transactionEach: { summary: 'Every order has its own transaction' },
    groupCommit: { summary: 'Orders that arrive together share one transaction' },
  },
  traffic: { cluster: 'state', settingsOf },
  headline: ['attemptsPerSecond', 'p99Ms', 'transactions'],
  metrics,
  judge,
  tell,

  prepare(context, { stock, attempts, shoppers }) {
    if (attempts < Math.max(stock, shoppers)) {
      throw new Error(
        `--attempts must be at least --stock (${stock}) and --shoppers (${shoppers})`,
      );
    }
    return {
      scene: {
        Load: `${shoppers} shoppers make ${formatFigure(attempts)} attempts on ${formatFigure(stock)} units`,
        Fault: `a worker dies when half is sold; a charge takes ${PAYMENT_DELAY_MS} ms`,
      },

      async measure(variant) {
        await context.override({
          ...settingsOf(variant),
          paymentDelayMs: PAYMENT_DELAY_MS,
          paymentDeclinePercent: 0,
          paymentTimeoutPercent: 0,
        });
        const id = await stockTicket(context, stock);
        const earlier = await readStoredCounts(context, id);
        const workers = await readyWorkers(context);
        if (!workers[0]) throw new Error('No checkout-worker is running');
        const span = await context.measure('state');

        context.progress('starting k6');
        const k6 = context.k6('workload.k6.ts', {
          ...{ STOCK: stock, ATTEMPTS: attempts, SHOPPERS: shoppers, PRODUCT: id, PRICE_CENTS },
          ADMIN_TOKEN: context.rig.adminToken,
        });
        await k6.reached('half sold');
        context.progress('half is sold: crashing a worker');
        // The worker may exit before it has sent its reply.
        const exit = context.rig.platform.ask(workers[0], EXIT_PATH, 'POST');
        await exit.catch((error: Error) => {
          if (!error.cause) throw error;
        });
        const crashedAt = performance.now();
        const { unpaid } = await readStoredCounts(context, id);
        const summary = await k6.finished;
        const transactions = (await span.end()).queries(/FROM lock_stock\(/);

        context.progress('waiting for the last charges, and auditing');
        const { breaches } = await audit(context.rig.auditUrl);
        const settledAfterMs = performance.now() - crashedAt;
        for (const { rule, detail } of breaches) context.progress(`${rule}: ${detail}`);
        const { confirmed, stockLeft } = await readStoredCounts(context, id);
        await context.until('the worker to be started again', async () => {
          return (await readyWorkers(context)).length >= workers.length;
        });

        const saleMs =
          (summary.trend('busy_at', 'max') ?? 0) - (summary.trend('busy_at', 'min') ?? 0);
        return {
          attemptsPerSecond: ratio(attempts, saleMs / 1000),
          p50Ms: summary.trend('order_ms', 'med'),
          p99Ms: summary.trend('order_ms', 'p(99)'),
          transactions,
          attemptsPerTransaction: ratio(attempts, transactions),
          accepted: summary.count('accepted'),
          soldOut: summary.count('sold_out'),
          retries: summary.count('retries'),
          failedRequests: summary.count('failed_requests'),
          unpaidAtCrash: unpaid,
          settledAfterMs,
          confirmed: confirmed - earlier.confirmed,
          stockLeft,
          breaches: breaches.length,
        };
      },
    };
  },
} satisfies Lab<Options, Metrics>;

function settingsOf(variant: string): Overrides {
  return { groupCommit: variant === 'groupCommit' ? 'on' : 'off' };
}

/** The service registry lists a dead replica for a few more seconds. */
async function readyWorkers({ rig: { platform } }: LabContext): Promise<Replica[]> {
  const listed = await platform.replicas('checkout-worker');
  const replies = await Promise.allSettled(listed.map((worker) => platform.ask(worker, '/readyz')));
  return listed.filter((_, index) => replies[index]!.status === 'fulfilled');
}

type StoredCounts = { unpaid: number; confirmed: number; stockLeft: number };

function readStoredCounts({ rig }: LabContext, productId: number): Promise<StoredCounts> {
  return withConnection(rig.auditUrl, async (database) => {
    const { rows } = await database.query<StoredCounts>(
      `SELECT count(*) FILTER (WHERE status = 'reserved')::integer AS unpaid,
              count(*) FILTER (WHERE status = 'confirmed')::integer AS confirmed,
              (SELECT available::integer FROM checkout.stock WHERE product_id = $1) AS "stockLeft"
       FROM checkout.orders WHERE $1 = ANY(product_ids)`,
      [productId],
    );
    return rows[0]!;
  });
}
