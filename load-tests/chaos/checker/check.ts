/** The checker: a pure function from a history to a report. */
import type { History } from '../history.js';
import { shopKeepsAnswering } from './availability.js';
import { boughtCartsStayGone, cartsKeepPrices } from './carts.js';
import { dropKeepsItsRules } from './drops.js';
import { Evidence, type Rule } from './evidence.js';
import { failoverGapMs, shardsComeBack } from './failover.js';
import { readsAreFresh } from './freshness.js';
import { heldOrdersAreSettled } from './held-orders.js';
import { ordersAreIsolated, otherOrdersIn } from './isolation.js';
import { limitsHold } from './limits.js';
import { auditPasses, oneOrderOneCharge, ordersFinishOnce, stockBalances } from './orders.js';
import { enoughWasDone, countRequests, type RequestCounts } from './progress.js';
import { sessionsEnd, shoppersSeeTheirOwn } from './sessions.js';

const MAX_VIOLATIONS_PER_CHECK = 10;

const CHECKS: [name: string, summary: string, ...rules: Rule[]][] = [
  ['1', 'Stock is never oversold or stranded', stockBalances],
  ['2', 'An accepted order reaches one final state', ordersFinishOnce, heldOrdersAreSettled],
  [
    '3',
    'One order and one charge, at the price seen',
    oneOrderOneCharge,
    cartsKeepPrices,
    boughtCartsStayGone,
  ],
  ['4', 'A change shows on every gateway in time', readsAreFresh],
  ['5', 'Rate limits hold', limitsHold],
  ['6', 'Sessions expire, and a sign-out holds', sessionsEnd],
  ['7', 'The shop keeps answering, within 2 s', shopKeepsAnswering],
  ['8', 'Shoppers see only what is theirs', shoppersSeeTheirOwn],
  ['9', 'No crowd or product stops other orders', ordersAreIsolated],
  ['10', 'A drop keeps its limit and its line', dropKeepsItsRules],
  ['failover', 'A state shard serves again within 7 s', shardsComeBack],
  ['audit', 'The stored data and the rankings agree', auditPasses],
  ['progress', 'Enough succeeded for the run to count', enoughWasDone],
];

/** Times are in seconds from the start of the first round of faults. */
export interface ChaosReport {
  seed: number;
  minutes: number;
  passed: boolean;
  checks: { check: string; summary: string; breaches: number }[];
  /** The first few of each check. */
  breaches: { check: string; detail: string; atSeconds?: number; timed: boolean }[];
  faults: {
    kind: string;
    target: string;
    members: string[];
    atSeconds: number;
    /** Until the affected processes served again. */
    seconds: number;
    failoverGapSeconds?: number;
    /** Where promise 9 was judged. */
    otherOrders?: { sent: number; accepted: number };
  }[];
  skipped: { kind: string; target: string }[];
  requests: RequestCounts[];
}

export function check(history: History): ChaosReport {
  const evidence = new Evidence(history);
  const seconds = (ms: number): number => Math.round(ms / 100) / 10;
  const clock = (at: number): number => seconds(at - history.storm.from);
  const results = CHECKS.map(([check, summary, ...rules]) => {
    const findings = rules.flatMap((rule) => [...rule(evidence)]);
    // List first the findings that a slow machine cannot explain.
    return { check, summary, findings: findings.sort((a, b) => +!!a.timed - +!!b.timed) };
  });

  return {
    seed: history.seed,
    minutes: history.minutes,
    passed: results.every(({ findings }) => findings.length === 0),
    checks: results.map(({ findings, ...rest }) => ({ ...rest, breaches: findings.length })),
    breaches: results.flatMap(({ check, findings }) =>
      findings.slice(0, MAX_VIOLATIONS_PER_CHECK).map(({ detail, at, timed = false }) => ({
        check,
        detail,
        atSeconds: at && clock(at),
        timed,
      })),
    ),
    faults: history.faults.map((fault) => {
      const { kind, target, members, from, to } = fault;
      const gapMs = failoverGapMs(evidence, fault);
      const times = { atSeconds: clock(from), seconds: seconds(to - from) };
      const failoverGapSeconds = gapMs && seconds(gapMs);
      const otherOrders = otherOrdersIn(evidence, fault);
      return { kind, target, members, ...times, failoverGapSeconds, otherOrders };
    }),
    skipped: history.skipped.map(({ kind, target }) => ({ kind, target })),
    requests: countRequests(history.ops).sort((a, b) => b.sent - a.sent),
  };
}
