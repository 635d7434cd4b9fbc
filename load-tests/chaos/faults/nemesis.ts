/** Carries out a schedule, and writes down what happened when. It knows nothing of the workload. */
import { setTimeout as sleep } from 'node:timers/promises';
import { now, type Fault } from '../history.js';
import { strikes } from './kinds.js';
import { ROUND_MS, type FaultKind, type PlannedFault } from './schedule.js';
import type { Stack, Victim } from './stack.js';

/** Between rounds, however late they run, so that the strictest promises get their turn. */
const CALM_MS = 4000;
const SILENCING: FaultKind[] = ['kill', 'freeze', 'partition', 'sleep'];

/** Yields each round when its victims are back. It stops after one that went wrong. */
export async function* runRounds(
  stack: Stack,
  rounds: PlannedFault[][],
  onStrike: (fault: Fault) => void,
): AsyncGenerator<Fault[]> {
  const startedAt = now();
  for (const [index, round] of rounds.entries()) {
    const faults = await Promise.all(round.map((planned) => cause(stack, planned, onStrike)));
    yield faults;
    if (faults.some(({ trouble }) => trouble)) return;
    await sleep(Math.max(CALM_MS, startedAt + (index + 1) * ROUND_MS - now()));
  }
}

async function cause(
  stack: Stack,
  planned: PlannedFault,
  onStrike: (fault: Fault) => void,
): Promise<Fault> {
  await sleep(planned.delayMs);
  const from = now();
  const times = { from, struckAt: from, liftedAt: from, to: from };
  const fault: Fault = { ...planned, ...times, members: [], slots: [] };
  try {
    const victims = await stack.victimsOf(planned);
    fault.members = victims.map(({ id }) => id);
    fault.slots = victims.flatMap(({ redis }) => redis?.node.slots ?? []);
    onStrike(fault);

    fault.from = now();
    const lift = await strikes[planned.kind](victims, stack, fault);
    fault.struckAt = now();
    const liftAt = fault.struckAt + (lift ? planned.holdMs : 0);
    try {
      if (SILENCING.includes(planned.kind)) {
        fault.awayUntil = await lastSeenAway(planned, victims, lift ? liftAt : Infinity);
      }
      await sleep(Math.max(0, liftAt - now()));
    } finally {
      await lift?.();
    }
    fault.liftedAt = now();
    await stack.awaitBack(victims);
  } catch (error) {
    fault.trouble = (error as Error).message;
  }
  return { ...fault, to: now() };
}

/** A silenced `state` primary's slots are served again when it is back, or its replica promoted. */
async function lastSeenAway(
  { target }: PlannedFault,
  [victim]: Victim[],
  liftAt: number,
): Promise<number | undefined> {
  if (target !== 'state primary') return liftAt === Infinity ? undefined : liftAt;
  const { admin, node } = victim!.redis!;
  const heir = (await admin.topology()).find(({ primaryId }) => primaryId === node.id);
  const giveUpAt = Math.min(liftAt, now() + 10_000);
  let seenAt;
  for (let askedAt = now(); heir && askedAt < giveUpAt; askedAt = now()) {
    if ((await admin.describe(heir)).role !== 'replica') break;
    seenAt = askedAt;
    await sleep(100);
  }
  return seenAt;
}
