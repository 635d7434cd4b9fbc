/** Promise 10: in a drop, no account passes the limit, and none buys without a turn. */
import type { Line } from '@doorbuster/contracts';
import { groupBy } from '@doorbuster/redis-patterns';
import { succeeded, type Evidence, type Finding } from './evidence.js';

const unitsOf = (productId: number, lines: Line[]): number =>
  lines.reduce((sum, line) => sum + (line.productId === productId ? line.quantity : 0), 0);

export function* dropKeepsItsRules(evidence: Evidence): Iterable<Finding> {
  const { drop, books } = evidence.history;
  if (!drop) return;
  const { productId, perAccountLimit } = drop;
  const orders = books.orders.filter(({ lines }) => unitsOf(productId, lines) > 0);
  const admissions = evidence.ops('join').filter(({ body }) => body?.state === 'admitted');
  const admissionsByAccount = groupBy(admissions, ({ account }) => account);
  const attemptsByAccount = groupBy(evidence.ops('order'), ({ account }) => account);

  for (const [account, own] of groupBy(orders, (order) => order.account)) {
    const kept = own.flatMap(({ status, lines }) => (status === 'declined' ? [] : lines));
    const units = unitsOf(productId, kept);
    if (units > perAccountLimit) {
      yield {
        detail: `Account ${account} has ${units} units, and the limit is ${perAccountLimit}`,
      };
    }

    // An account that joins the line orders only after it has been told that it is admitted.
    const toldAt = Math.min(...(admissionsByAccount.get(account) ?? []).map((op) => op.endedAt));
    for (const { id, key } of own) {
      if (attemptsByAccount.get(account)?.some((op) => op.key === key && op.sentAt >= toldAt))
        continue;
      yield { detail: `Account ${account} placed order ${id} without having been admitted` };
    }
  }
}

/** What the run never tried, so that the rule above proves nothing about it. */
export function* untestedDropRules(evidence: Evidence): Iterable<string> {
  const { drop } = evidence.history;
  if (!drop) return;
  const attempts = evidence.ops('order').filter(({ lines }) => unitsOf(drop.productId, lines) > 0);
  if (!attempts.some(succeeded)) yield 'No order in the drop was accepted';
  for (const code of ['limit-reached', 'not-admitted']) {
    if (!attempts.some(({ body }) => body?.code === code)) yield `No order got ${code}`;
  }
}
