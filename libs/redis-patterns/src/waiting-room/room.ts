import { requireText } from '../key-part.js';
import { requirePositive } from '../require-positive.js';

export interface Room {
  name: string;
  /** Members that join before this time are shuffled, and nobody is admitted before it. */
  opensAt: Date;
}

export interface AdmissionRules {
  /** The most admissions per second, over all processes. */
  perSecond: number;
  /** How long an admission lasts. Default: 60,000. */
  turnMs?: number;
  /** How many members may hold an admission at once, such as the seats left. Default: no limit. */
  capacity?: () => number | Promise<number>;
}

/** Usually the id of an account. */
export type Member = string | number;

export type Place =
  /** The room has not opened, and the order is still secret. */
  | { state: 'waiting'; opensInMs: number }
  /**
   * `position` 1 is next. `ticket` stays the same while the member waits, so a later position is
   * `ticket - progress.admitted`. Both are missing while a node is unavailable.
   */
  | { state: 'waiting'; position?: number; ticket?: number }
  | { state: 'admitted'; expiresInMs: number }
  | { state: 'expired' };

/** The figures that all members share. */
export interface RoomProgress {
  waiting: number;
  /** The admissions that have not ended or been released. */
  holding: number;
  /** All admissions so far. */
  admitted: number;
  /** It changes when Redis has lost a part of the room. Members must then join again. */
  epoch: number;
}

const JITTER_MS = 1000;
const MIN_RETRY_MS = 500;
const MAX_RETRY_MS = 10_000;

/** When a member that polls should ask again. It is never long, because the rules can change. */
export function retryAfterMs(place: Place, perSecond: number): number {
  // The jitter keeps them from all asking at the moment of the opening.
  if ('opensInMs' in place)
    return Math.min(place.opensInMs + Math.round(Math.random() * JITTER_MS), MAX_RETRY_MS);
  const position = ('position' in place && place.position) || Infinity;
  return Math.round(Math.min(Math.max((1000 * position) / perSecond, MIN_RETRY_MS), MAX_RETRY_MS));
}

export function opensAtMsOf({ opensAt }: Room): number {
  const ms = opensAt instanceof Date ? opensAt.getTime() : NaN;
  if (Number.isNaN(ms)) throw new TypeError(`opensAt must be a valid Date, not ${String(opensAt)}`);
  return ms;
}

export function requireValidRoom(room: Room & AdmissionRules): void {
  const { name, perSecond, turnMs = 1 } = room;
  requireText("A room's name", name);
  requirePositive({ perSecond, turnMs });
  opensAtMsOf(room);
}
