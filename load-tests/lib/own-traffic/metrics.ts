/** The metrics and checks of a run with user-supplied traffic. */
import type { Check, MetricStyle, Series } from '@doorbuster/contracts';
import { hottestOverMedian, ratio, sumOf } from '@doorbuster/diagnosis';
import { formatFigure } from '@doorbuster/formatting';
import { never, tellEach, type K6Summary, type Runs, type Usage } from '@doorbuster/lab-runner';
import { PRODUCT_LOADS } from '../product-loads.js';
import type { Load } from './load.js';
import type { StockFigures } from './stock.js';

/** Matches catalog's queries for lists, searches and categories in `pg_stat_statements`. */
const LIST_QUERIES = / FROM products (?!WHERE id = ANY)/;

/** A metric is null if it applies only to another kind of traffic. */
export type Metrics = Record<
  | 'hottestOverMedian'
  | 'predicted'
  | 'p50Ms'
  | 'p99Ms'
  | 'orderP99Ms'
  | 'servedByRemedies'
  | 'ordersAccepted'
  | 'ordersTurnedDown'
  | 'ordersSoldOut'
  | 'priceChanges'
  | 'pages'
  | 'productViews'
  | 'cartAdditions'
  | 'streams'
  | 'unopenedStreams'
  | 'listQueries',
  number | null
> &
  StockFigures &
  Record<
    | 'requests'
    | 'failedRequests'
    | 'limitedRequests'
    | 'failedChecks'
    | 'droppedVisits'
    | 'productQueries'
    | 'orderTransactions'
    | 'breaches',
    number
  > & { commands: Series; readP99Ms: Series };

export function readFigures(
  k6: K6Summary,
  usage: Usage,
  { phases, visits, hasJourneys }: Load,
): Omit<Metrics, 'breaches' | 'predicted' | keyof StockFigures> {
  const commands = usage.perShard((load) => load.commands);
  const ofPhases = (metric: string): number | null => (phases ? k6.count(metric) : null);
  const ofJourneys = (count: number): number | null => (hasJourneys ? count : null);
  // A stream lasts as long as its shopper stays, which is no latency.
  const durations = phases ? 'http_req_duration{kind:request}' : 'http_req_duration';
  const reads = (phases ?? []).map((name, index) => ({ name, trend: `read_ms_${index}` }));
  return {
    commands,
    hottestOverMedian: hottestOverMedian(commands),
    readP99Ms: Object.fromEntries(
      reads
        .filter(({ trend }) => k6.count(trend) > 0)
        .map(({ name, trend }) => [name, k6.trend(trend, 'p(99)')!]),
    ),
    p50Ms: k6.trend(durations, 'med'),
    p99Ms: k6.trend(durations, 'p(99)'),
    orderP99Ms: phases ? k6.trend('order_ms', 'p(99)') : null,
    requests: k6.count('http_reqs'),
    // Each sample of http_req_failed says whether a request failed, so its passes are the failures.
    failedRequests: ofPhases('failed_requests') ?? k6.outcomes('http_req_failed', 'passes'),
    limitedRequests: k6.count('limited_requests'),
    failedChecks: k6.outcomes('checks', 'fails'),
    // A k6 that is short of CPU also misses visits that it never counts as dropped.
    droppedVisits: visits ? visits - k6.count('visits') : k6.count('dropped_iterations'),
    servedByRemedies: ratio(
      ofPhases('served_from_remedies'),
      sumOf(reads.map(({ trend }) => k6.count(trend))),
    ),
    ordersAccepted: ofPhases('accepted'),
    ordersTurnedDown: ofPhases('turned_down'),
    ordersSoldOut: ofPhases('sold_out'),
    priceChanges: ofPhases('price_changes'),
    pages: ofJourneys(k6.count('pages')),
    productViews: ofJourneys(k6.count('product_views')),
    cartAdditions: ofJourneys(k6.count('cart_additions')),
    streams: ofJourneys(k6.count('streams')),
    unopenedStreams: ofJourneys(k6.count('unopened_streams')),
    productQueries: usage.queries(PRODUCT_LOADS),
    listQueries: ofJourneys(usage.queries(LIST_QUERIES)),
    orderTransactions: usage.queries(/FROM lock_stock\(/),
  };
}

const latency = { section: 'Latency', unit: 'ms', bars: 'latency', alarmAbove: 100 } as const;
const run = { section: 'Outcome' };
const journeys = { section: 'Journeys' };
const stock = { section: 'Limited stock' };
const rare = { onlyIfAlarming: true, alarmAbove: 0 };
const alarm = { ...run, ...rare };

export function metricsFor(cluster: string): Record<keyof Metrics, MetricStyle> {
  const load = { section: `Commands on each ${cluster} shard` };
  return {
    commands: { ...load, label: 'commands', bars: 'commands' },
    hottestOverMedian: { ...load, label: 'hottest ÷ median', unit: 'x', alarmAbove: 2 },
    predicted: { ...load, label: 'predicted from the log', unit: 'x' },
    readP99Ms: { ...latency, section: 'Reads in each phase, p99', label: 'reads' },
    p50Ms: { ...latency, label: 'all requests, p50' },
    p99Ms: { ...latency, label: 'all requests, p99' },
    orderP99Ms: { ...latency, label: 'orders, p99' },
    productQueries: { section: 'Postgres', label: 'product queries' },
    listQueries: { section: 'Postgres', label: 'list queries' },
    orderTransactions: { section: 'Postgres', label: 'order transactions' },
    pages: { ...journeys, label: 'pages shown' },
    productViews: { ...journeys, label: 'product views' },
    cartAdditions: { ...journeys, label: 'cart additions' },
    streams: { ...journeys, label: 'streams held' },
    unopenedStreams: { ...journeys, ...rare, label: 'left before the stream' },
    stock: { ...stock, label: 'units on sale' },
    unitsSold: { ...stock, label: 'units sold' },
    unitsOversold: { ...stock, label: 'units oversold', alarmAbove: 0 },
    unitsWithheld: { ...stock, ...rare, label: 'left, but "sold out"' },
    requests: { ...run, label: 'requests' },
    servedByRemedies: { ...run, label: 'served by a remedy', unit: '%' },
    ordersAccepted: { ...run, label: 'orders accepted' },
    ordersTurnedDown: { ...run, label: 'stale price, sold out' },
    ordersSoldOut: { ...run, label: 'of those, sold out' },
    priceChanges: { ...run, label: 'price changes' },
    failedRequests: { ...run, label: 'failed', alarmAbove: 0 },
    limitedRequests: { ...alarm, label: 'limited' },
    failedChecks: { ...alarm, label: 'failed checks' },
    droppedVisits: { ...alarm, label: 'dropped by k6' },
    breaches: { ...alarm, label: 'audit violations' },
  };
}

/** The expected effect of this load is unknown, so only correctness is checked. */
export function judge(runs: Runs<Metrics>): Check[] {
  const stockChecks = [
    never('No more than the stock was sold', runs, (run) => run.unitsOversold ?? 0),
    never('Nobody was told "sold out" too early', runs, (run) => run.unitsWithheld ?? 0),
  ];
  return [
    {
      ...never('Every variant got requests', runs, (run) => Number(run.requests === 0)),
      found: '',
    },
    never('No request failed', runs, (run) => Math.max(run.failedRequests, run.failedChecks)),
    ...(Object.values(runs).some((run) => run.stock !== null) ? stockChecks : []),
    never('The audit is clean', runs, (run) => run.breaches),
    never('k6 dropped no visit', runs, (run) => run.droppedVisits, 'validity'),
  ];
}

export function tell(runs: Runs<Metrics>): string {
  const story = tellEach(runs, ({ hottestOverMedian, predicted, p99Ms }) => {
    const expected = predicted === null ? '' : ` (predicted: ${formatFigure(predicted, 'x')})`;
    const skew = `the hottest shard had ${formatFigure(hottestOverMedian, 'x')} the median load${expected}`;
    const latency = `the p99 was ${formatFigure(p99Ms, 'ms')}`;
    return hottestOverMedian === null ? latency : `${skew} and ${latency}`;
  });
  return `Only correctness is judged. ${story}`;
}
