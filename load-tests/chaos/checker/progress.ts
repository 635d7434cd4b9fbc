/**
 * Liveness. A shop that refuses everything breaks few promises, so a run must also complete work.
 */
import { groupBy } from '@doorbuster/redis-patterns';
import type { Kind, Op } from '../history.js';
import { cartPurchases } from './carts.js';
import { untestedDropRules } from './drops.js';
import { describe, succeeded, type Evidence, type Finding } from './evidence.js';

/** After recovery, these must succeed on every gateway. */
const ON_EVERY_GATEWAY: Kind[] = ['read', 'edit-cart', 'order'];
/** These must succeed on at least one gateway. */
const ON_ANY_GATEWAY: Kind[] = ['sign-in', 'listen'];
/** The rules have nothing to judge without these. */
const NEEDED: Kind[] = [...ON_EVERY_GATEWAY, ...ON_ANY_GATEWAY, 'reprice', 'sign-out'];
const MIN_PER_MINUTE = 5;

const isAnswered = ({ status }: Op): boolean => status !== undefined && status < 500;

/** What has not succeeded since a time: `order at gateway-2`. */
export function missingAfter(ops: Op[], since: number): string[] {
  const nameOf = (op: Op): string => {
    if (op.kind === 'probe') return `probe of slot ${op.slot} at ${op.gateway}`;
    return ON_EVERY_GATEWAY.includes(op.kind) ? describe(op) : op.kind;
  };
  const gateways = [...new Set(ops.map(({ gateway }) => gateway))];
  const missing = new Set([
    ...gateways.flatMap((gateway) => ON_EVERY_GATEWAY.map((kind) => `${kind} at ${gateway}`)),
    ...ON_ANY_GATEWAY,
    ...ops.filter(({ kind }) => kind === 'probe').map(nameOf),
  ]);
  for (const op of ops) {
    const worked = op.kind === 'probe' ? op.status === 401 : succeeded(op);
    if (worked && op.sentAt >= since) missing.delete(nameOf(op));
  }
  return [...missing];
}

export interface RequestCounts {
  kind: Kind;
  sent: number;
  succeeded: number;
  /** A definite refusal: 4xx. */
  refused: number;
  /** 5xx, or no reply. */
  unknown: number;
}

export function countRequests(ops: Op[]): RequestCounts[] {
  return [...groupBy(ops, ({ kind }) => kind)].map(([kind, own]) => {
    const [good, answered] = [own.filter(succeeded).length, own.filter(isAnswered).length];
    const sent = own.length;
    return { kind, sent, succeeded: good, refused: answered - good, unknown: sent - answered };
  });
}

export function* enoughWasDone(evidence: Evidence): Iterable<Finding> {
  const { ops, heard, faults, minutes, storm } = evidence.history;
  const inStorm = ops.filter(({ sentAt }) => storm.from <= sentAt && sentAt < storm.to);
  const tooLittle = (detail: string): Finding => ({ detail, timed: true });

  for (const kind of NEEDED) {
    const own = (ON_EVERY_GATEWAY.includes(kind) ? inStorm : ops).filter((op) => op.kind === kind);
    const good = own.filter(succeeded).length;
    if (good < MIN_PER_MINUTE * minutes) yield tooLittle(`Only ${good} ${kind} requests succeeded`);
  }
  const answered = inStorm.filter(isAnswered).length;
  if (answered < inStorm.length / 2) {
    yield tooLittle(`Only ${answered} of ${inStorm.length} requests got a definite answer`);
  }
  if (!ops.some(({ status }) => status === 429)) yield tooLittle('The flood was never limited');
  if (heard.length === 0) yield tooLittle('No order event was received');
  if (evidence.hasBuyers) yield* [...untestedCartRules(evidence)].map(tooLittle);
  yield* [...untestedDropRules(evidence)].map(tooLittle);
  if (faults.length === 0) yield { detail: 'No fault was caused' };
}

function* untestedCartRules(evidence: Evidence): Iterable<string> {
  const edits = evidence.ops('edit-cart').filter(succeeded);
  if (edits.every((op) => op.priceCents === undefined)) yield 'No cart edit with a price succeeded';

  const reads = evidence.ops('read-cart').filter(succeeded);
  const wasReadAgain = ({ account, endedAt }: Op): boolean =>
    reads.some((read) => read.account === account && read.sentAt > endedAt);
  if (!cartPurchases(evidence).some(wasReadAgain)) yield 'No cart was bought and read again';
}
