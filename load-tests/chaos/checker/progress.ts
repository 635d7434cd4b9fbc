/** A shop that refuses everything breaks few promises. So a run also has to have got work done. */
import { groupBy } from '@doorbuster/redis-patterns';
import type { Kind, Op } from '../history.js';
import { cartPurchases } from './carts.js';
import { describe, succeeded, type Evidence, type Finding } from './evidence.js';

/** What a shop that has recovered does on every gateway. */
const VITAL: Kind[] = ['read', 'edit-cart', 'order'];
/** And on any. */
const ALSO_VITAL: Kind[] = ['sign-in', 'listen'];
/** The rules have nothing to judge without these. */
const NEEDED: Kind[] = [...VITAL, ...ALSO_VITAL, 'reprice', 'sign-out'];
const LEAST_A_MINUTE = 5;

const isAnswered = ({ status }: Op): boolean => status !== undefined && status < 500;

/** What has not succeeded since a time: `order at gateway-2`. */
export function missingAfter(ops: Op[], since: number): string[] {
  const nameOf = (op: Op): string => {
    if (op.kind === 'probe') return `probe of slot ${op.slot} at ${op.gateway}`;
    return VITAL.includes(op.kind) ? describe(op) : op.kind;
  };
  const gateways = [...new Set(ops.map(({ gateway }) => gateway))];
  const missing = new Set([
    ...gateways.flatMap((gateway) => VITAL.map((kind) => `${kind} at ${gateway}`)),
    ...ALSO_VITAL,
    ...ops.filter(({ kind }) => kind === 'probe').map(nameOf),
  ]);
  for (const op of ops) {
    const worked = op.kind === 'probe' ? op.status === 401 : succeeded(op);
    if (worked && op.sentAt >= since) missing.delete(nameOf(op));
  }
  return [...missing];
}

export interface Tally {
  kind: Kind;
  sent: number;
  succeeded: number;
  /** A clear no: 4xx. */
  refused: number;
  /** 5xx, or no reply. */
  unknown: number;
}

export function tally(ops: Op[]): Tally[] {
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
    const own = (VITAL.includes(kind) ? inStorm : ops).filter((op) => op.kind === kind);
    const good = own.filter(succeeded).length;
    if (good < LEAST_A_MINUTE * minutes) yield tooLittle(`Only ${good} ${kind} requests succeeded`);
  }
  const answered = inStorm.filter(isAnswered).length;
  if (answered < inStorm.length / 2) {
    yield tooLittle(`Only ${answered} of ${inStorm.length} requests got a definite answer`);
  }
  if (!ops.some(({ status }) => status === 429)) yield tooLittle('The flood was never limited');
  if (heard.length === 0) yield tooLittle('No order event was heard');
  if (evidence.hasBuyers) yield* [...untestedCartRules(evidence)].map(tooLittle);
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
