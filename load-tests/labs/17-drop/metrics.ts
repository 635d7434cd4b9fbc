import type { MetricStyle } from '@doorbuster/contracts';

export type Buyers = {
  botUnits: number;
  peopleUnits: number;
  unitsSold: number;
  peopleServed: number;
  accountsServed: number;
  /** Of one account. */
  mostUnits: number;
  /** Of the people who got units, those who were in the first half to join. Null without a line. */
  earlyShare: number | null;
  /** Of the accounts that got units. */
  botShare: number | null;
  unitsWithoutTurn: number;
};

export type Metrics = Buyers & {
  medianWaitMs: number | null;
  longestWaitMs: number | null;
  botRequests: number;
  orderRequests: number;
  peakOrdersPerSecond: number;
  transactions: number;
  refusedOrders: number;
  retries: number;
  failedRequests: number;
  breaches: number;
};

const units = { section: 'Who got the units, by Postgres' };
const waits = { section: 'From the opening until a person has an order or sees "sold out"' };
const load = { section: "Checkout's load" };
const run = { section: 'Errors, and the whole run' };
const never = { alarmAbove: 0 };

export const metrics: Record<keyof Metrics, MetricStyle> = {
  botUnits: { ...units, label: 'units to the bot', bars: 'units' },
  peopleUnits: { ...units, label: 'units to people', bars: 'units' },
  unitsSold: { ...units, label: 'units sold' },
  mostUnits: { ...units, label: 'most units to one account' },
  accountsServed: { ...units, label: 'accounts served' },
  botShare: { ...units, label: "of those, the bot's", unit: '%' },
  peopleServed: { ...units, label: 'people served' },
  earlyShare: { ...units, label: 'of those, in the first half to join', unit: '%' },
  unitsWithoutTurn: { ...units, ...never, label: 'units without a turn', onlyIfAlarming: true },
  medianWaitMs: { ...waits, label: 'median', unit: 'ms', bars: 'wait' },
  longestWaitMs: { ...waits, label: 'longest', unit: 'ms', bars: 'wait' },
  orderRequests: { ...load, label: 'order requests', bars: 'orders' },
  peakOrdersPerSecond: { ...load, label: 'in the busiest second', unit: '/s' },
  transactions: { ...load, label: 'locks of the stock row' },
  refusedOrders: { ...run, label: "people's orders refused" },
  retries: { ...run, label: 'told to try again' },
  failedRequests: { ...run, ...never, label: 'failed' },
  botRequests: { ...run, label: 'times that the bot asked' },
  breaches: { ...run, ...never, label: 'audit violations' },
};
