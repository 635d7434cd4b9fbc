import type { Check } from '@doorbuster/contracts';
import { formatFigure } from '@doorbuster/formatting';
import { checkEach, exactly, tellEach, type Runs } from '@doorbuster/lab-runner';

/** Each variant measures only some of these. */
export type Metrics = Record<
  | 'shutOut'
  | 'waitedMs'
  | 'holders'
  | 'freedAnothers'
  | 'orders'
  | 'refusedAsBought'
  | 'unanswered',
  number | null
>;

const shutOut = (run: Metrics, count: number): Check =>
  exactly('the number of clients shut out permanently', run.shutOut, count);
const holders = (run: Metrics, count: number): Check =>
  exactly('the number of holders', run.holders, count);
const freed = (run: Metrics, count: number): Check =>
  exactly('the number of locks freed by another', run.freedAnothers, count);

export function judge(runs: Runs<Metrics>): Check[] {
  return checkEach(runs, {
    noExpiry: (run) => [shutOut(run, 1)],
    lease: (run) => [shutOut(run, 0)],
    plainDel: (run) => [freed(run, 1), holders(run, 2)],
    tokenCheck: (run) => [freed(run, 0), holders(run, 1)],
    pause: (run) => [holders(run, 2)],
    failover: (run) => [holders(run, 2)],
    fenced: (run) => [
      holders(run, 2),
      exactly('the number of orders', run.orders, 1),
      exactly('the number refused with cart-changed', run.refusedAsBought, 1),
    ],
  });
}

export function tell(runs: Runs<Metrics>): string {
  return tellEach(runs, ({ shutOut, waitedMs, holders, orders }) => {
    if (shutOut !== null) {
      return `the next client ${shutOut ? 'gave up' : 'got the lock'} after ${formatFigure(waitedMs, 'ms')}`;
    }
    return `${holders} ${holders === 1 ? 'client' : 'clients'} held the lock${orders === null ? '' : ` and Postgres took ${orders} order`}`;
  });
}
