/**
 * Which faults strike when: a pure function of the seed. Faults are dealt from a shuffled deck, so
 * three minutes hold every kind. Rounds of two overlapping faults alternate with rounds of one.
 */
import { randomAt } from '../../lib/traffic/crowd.js';

export const ROUND_MS = 12_500;

const BACK_ENDS = [
  'auth',
  'catalog',
  'checkout',
  'checkout-worker',
  'payment',
  'ranking',
  'notification',
] as const;
const SERVICES = ['gateway', ...BACK_ENDS] as const;
const NODES = ['cache primary', 'state primary', 'state replica'] as const;
const CLUSTERS = ['cache cluster', 'state cluster'] as const;
const OTHER_STORES = ['cache primary', 'state replica', ...CLUSTERS] as const;

/** Each card is a kind of fault, and the targets that it chooses from. */
const DECK = [
  ['kill', ['state primary']],
  ['kill', SERVICES],
  ['kill', [...OTHER_STORES, 'postgres', 'postgres']],
  ['freeze', ['state primary']],
  ['freeze', SERVICES],
  ['freeze', [...OTHER_STORES, 'postgres', 'postgres']],
  ['restart', [...SERVICES, ...NODES, 'postgres']],
  ['drop-connections', [...CLUSTERS, 'postgres']],
  ['move-slots', ['cache primary', 'state primary']],
  ['wipe', [...CLUSTERS, 'both clusters']],
  ['fill-memory', CLUSTERS],
  ['payment-timeouts', ['payment']],
  ['sleep', ['everything']],
  ['partition', [...BACK_ENDS, ...NODES, 'postgres']],
  ['split-brain', ['state primary']],
] as const;

export type FaultKind = (typeof DECK)[number][0];
export type Target = (typeof DECK)[number][1][number];

export interface PlannedFault {
  kind: FaultKind;
  target: Target;
  /** From 0 up to 1: which one, where the target has several. */
  pick: number;
  /** After the start of its round. */
  delayMs: number;
  /** For the kinds that last until they are lifted. */
  holdMs: number;
}

export const needsNamespace = ({ kind }: PlannedFault): boolean =>
  kind === 'partition' || kind === 'split-brain';

/** Whether a fault strikes at `part`: a service, `postgres`, `cache` or `state`. */
export function touches({ target }: Pick<PlannedFault, 'target'>, part: string): boolean {
  if (target === 'both clusters') return part === 'cache' || part === 'state';
  return target === 'everything' || partOf(target) === part;
}

export const partOf = (target: Target): string => target.split(' ')[0]!;

/** Two faults on one part would undo each other: one's thaw ends the other's freeze. */
const clash = (a: PlannedFault, b: PlannedFault): boolean =>
  touches(a, partOf(b.target)) || touches(b, partOf(a.target)) || a.target === b.target;

export function planRounds(seed: number, minutes: number): PlannedFault[][] {
  let draws = 0;
  const random = (): number => randomAt(seed, 0, draws++);
  const shuffledDeck = (): PlannedFault[] =>
    DECK.map((card) => ({ card, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ card: [kind, targets] }) => {
        const target = targets[Math.floor(random() * targets.length)]!;
        // Long enough for a failover to be what ends the outage.
        const leastMs = target === 'state primary' ? 7500 : 3000;
        const holdMs = Math.round(leastMs + random() * (8500 - leastMs));
        return { kind, target, pick: random(), delayMs: 0, holdMs };
      });

  const hand: PlannedFault[] = [];
  const length = Math.max(1, Math.floor((minutes * 60_000) / ROUND_MS));
  return Array.from({ length }, (_, round) => {
    if (hand.length < DECK.length) hand.push(...shuffledDeck());
    const first = hand.shift()!;
    const partner = round % 2 === 0 ? hand.findIndex((other) => !clash(first, other)) : -1;
    if (partner < 0) return [first];
    return [first, { ...hand.splice(partner, 1)[0]!, delayMs: Math.round(random() * 1500) }];
  });
}
