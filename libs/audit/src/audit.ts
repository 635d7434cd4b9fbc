/**
 * Checks that no stock was oversold or stranded, that every order has finished, and that each was
 * charged once, at its price; that drops kept their rules; and that the rankings show those sales.
 * It only reads, and may run while the shop is selling.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { withConnection, type Queryable } from '@doorbuster/service-kit/postgres';
import type { Cluster } from 'ioredis';
import { wrongRankings } from './rankings.js';
import { dropRules, rules } from './rules.js';

const POLL_MS = 100;
const MAX_BREACHES_PER_RULE = 20;

export interface Breach {
  rule: string;
  detail: string;
}

export interface AuditReport {
  passed: boolean;
  breaches: Breach[];
  /** What was checked. An audit without orders passes, but proves nothing. */
  orders: Record<'reserved' | 'confirmed' | 'declined', number>;
}

export interface AuditOptions {
  /** The audit waits for the orders that were in flight, until none has finished for this long. */
  timeoutMs?: number;
  /** The `state` cluster. With it, the rankings are checked too. */
  state?: Cluster;
}

/** `postgresUrl` is that of the `audit` role, or of any other that can read both schemas. */
export function audit(
  postgresUrl: string,
  { timeoutMs = 15_000, state }: AuditOptions = {},
): Promise<AuditReport> {
  return withConnection(postgresUrl, async (database) => {
    const unfinished = await awaitOrdersInFlight(database, timeoutMs);
    const rankings = state ? await wrongRankings(database, state, timeoutMs) : [];
    // One snapshot for all the rules, so that a sale in progress does not look like a breach.
    await database.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    const breaches = await breachesOf(
      database,
      'orders-finish',
      `SELECT format('Order %s is still reserved', id) AS detail
       FROM checkout.orders WHERE id = ANY($1) AND status = 'reserved' ORDER BY id`,
      [unfinished],
    );
    const applicable = { ...rules, ...((await hasDropsTable(database)) && dropRules) };
    for (const [rule, query] of Object.entries(applicable)) {
      breaches.push(...(await breachesOf(database, rule, query)));
    }
    breaches.push(...listed('rankings-match-sales', rankings, rankings.length));
    return { passed: breaches.length === 0, breaches, orders: await countOrders(database) };
  });
}

/**
 * Returns the orders that did not finish. It does not wait for orders that arrive later, or a busy
 * shop could never be audited.
 */
async function awaitOrdersInFlight(database: Queryable, timeoutMs: number): Promise<string[]> {
  const findUnsettled = async (ids: string[] | null): Promise<string[]> => {
    const { rows } = await database.query<{ id: string }>(
      `SELECT order_id AS id FROM checkout.unsettled WHERE $1::bigint[] IS NULL OR order_id = ANY($1)`,
      [ids],
    );
    return rows.map(({ id }) => id);
  };
  let waiting = await findUnsettled(null);
  let deadline = performance.now() + timeoutMs;
  while (waiting.length > 0 && performance.now() < deadline) {
    // Poll a long backlog less often, because each query competes with the workers.
    await sleep(POLL_MS + waiting.length / 50);
    const left = await findUnsettled(waiting);
    if (left.length < waiting.length) deadline = performance.now() + timeoutMs;
    waiting = left;
  }
  return waiting;
}

/** A database can be audited before an upgrade has migrated it. */
async function hasDropsTable(database: Queryable): Promise<boolean> {
  const { rows } = await database.query(`SELECT WHERE to_regclass('checkout.drops') IS NOT NULL`);
  return rows.length > 0;
}

async function breachesOf(
  database: Queryable,
  rule: string,
  query: string,
  values?: unknown[],
): Promise<Breach[]> {
  const { rows } = await database.query<{ detail: string; total: number }>(
    `SELECT detail, count(*) OVER ()::integer AS total FROM (${query}) AS found LIMIT ${MAX_BREACHES_PER_RULE}`,
    values,
  );
  const details = rows.map(({ detail }) => detail);
  return listed(rule, details, rows[0]?.total ?? 0);
}

function listed(rule: string, found: string[], total: number): Breach[] {
  const details = found.slice(0, MAX_BREACHES_PER_RULE);
  if (total > details.length) details.push(`and ${total - details.length} more`);
  return details.map((detail) => ({ rule, detail }));
}

async function countOrders(database: Queryable): Promise<AuditReport['orders']> {
  const { rows } = await database.query<{ status: keyof AuditReport['orders']; count: number }>(
    'SELECT status, count(*)::integer FROM checkout.orders GROUP BY status',
  );
  const orders = { reserved: 0, confirmed: 0, declined: 0 };
  for (const { status, count } of rows) orders[status] = count;
  return orders;
}
