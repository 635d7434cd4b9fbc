/**
 * What a drop's page shows, and what it must ask the shop next, as a pure function of the facts.
 *
 * A waiting page never polls. It asks once for its ticket, and then follows the figure that all
 * pages share: its position is `ticket - drop.admitted`.
 */
import type { Drop, QueuePlace } from '@doorbuster/contracts';

/** The shop's last reply about this account's place. */
export interface Answer extends Omit<QueuePlace, 'state'> {
  state: QueuePlace['state'] | 'not-in-line';
  /** When the request was sent, so a turn never ends earlier than the page says. */
  askedAtMs: number;
  /** The drop as the page knew it then. */
  askedDuring?: Drop;
}

export interface Facts {
  /** `unknown` while the event stream is down. */
  drop: Drop | 'loading' | 'unknown';
  answer?: Answer;
  /** The limit, less what the account is known to have bought. */
  unitsLeft: number;
  /** The device's clock. It is only compared with `askedAtMs`. */
  nowMs: number;
}

export type Stage =
  | { name: 'loading' | 'unknown' | 'not-in-line' | 'expired' | 'sold-out' | 'limit-reached' }
  /** In line before the opening, and after it until the ticket is known. */
  | { name: 'before-draw' | 'finding-place' }
  | { name: 'waiting'; position: number }
  | { name: 'turn'; leftMs: number; maxQuantity: number };

export interface Question {
  method: 'GET' | 'POST';
  /** All waiting pages get this reason at the same moment, so each adds a random delay. */
  isShared: boolean;
  notBeforeMs: number;
}

export interface Progress {
  stage: Stage;
  question?: Question;
}

/** Gateways learn of a change up to this much apart, so asking sooner could get the same reply. */
const MIN_GAP_MS = 500;
const SPREAD_MS_PER_ACCOUNT = 1;
const MAX_SPREAD_MS = 20_000;

/** A crowd of this size spreads its shared questions over this time. */
export const spreadMs = (crowd: number): number =>
  Math.min(crowd * SPREAD_MS_PER_ACCOUNT, MAX_SPREAD_MS);

export function progressOf({ drop, answer, unitsLeft, nowMs }: Facts): Progress {
  if (drop === 'loading') return { stage: { name: 'loading' } };
  const known = drop === 'unknown' ? undefined : drop;
  const show = (
    name: Exclude<Stage['name'], 'waiting' | 'turn'>,
    question?: Question,
  ): Progress => ({
    stage: { name },
    question,
  });

  if (unitsLeft <= 0) return show('limit-reached');
  if (known?.state === 'sold-out') return show('sold-out');
  if (!answer) {
    const first: Question = { method: 'GET', isShared: false, notBeforeMs: 0 };
    return show(known ? 'loading' : 'unknown', first);
  }

  const { state, askedAtMs, askedDuring, ticket, expiresInMs = 0, retryAfterMs = 0 } = answer;
  const leftMs = askedAtMs + expiresInMs - nowMs;
  if (state === 'expired' || (state === 'admitted' && leftMs <= 0)) return show('expired');
  const turn: Stage = {
    name: 'turn',
    leftMs,
    maxQuantity: Math.min(unitsLeft, known?.available ?? Infinity),
  };
  if (!known) return state === 'admitted' ? { stage: turn } : show('unknown');
  if (state === 'not-in-line') return show('not-in-line');

  const ask = (method: Question['method'], isShared: boolean, gapMs = 0): Question => ({
    method,
    isShared,
    notBeforeMs: askedAtMs + Math.max(gapMs, MIN_GAP_MS),
  });
  // Stock has come back. That reply did not say whether the account has a place.
  if (state === 'sold-out') return show('finding-place', ask('GET', true));
  if (askedDuring && isAnotherLine(askedDuring, known))
    return show('finding-place', ask('POST', true));
  // The page could not see the line then, so it cannot tell whether places have been lost since.
  if (!askedDuring?.epoch && known.epoch) return show('finding-place', ask('GET', true));
  if (known.state === 'scheduled') return show('before-draw');
  if (state === 'admitted') return { stage: turn };

  if (ticket === undefined || !askedDuring) {
    const hadNoTicket = ticket === undefined && askedDuring?.state === 'open';
    return show('finding-place', ask('GET', true, hadNoTicket ? retryAfterMs : 0));
  }
  const position = ticket - known.admitted;
  // After a failover, some of those who were ahead may be gone, and the ticket is never reached.
  const hasEmptied = known.waiting === 0 && known.admitted > askedDuring.admitted;
  if (position <= 0 || hasEmptied) return show('finding-place', ask('GET', false));
  return { stage: { name: 'waiting', position } };
}

/** The drop was set up again, or Redis has lost places. An epoch of 0 is unknown. */
const isAnotherLine = (before: Drop, now: Drop): boolean =>
  before.id !== now.id || (before.epoch !== 0 && now.epoch !== 0 && before.epoch !== now.epoch);
