// Every change of slot ownership has the same steps: take the lock, finish any interrupted move,
// plan from the resulting layout, and execute the plan a few slots at a time.
import { setTimeout as sleep } from 'node:timers/promises';
import { awaitAgreement } from '../cluster/agreement.js';
import type { ClusterAdmin } from '../cluster/cluster-admin.js';
import { finishMoves, migrate, readLiveNodes, type Move } from './migrate.js';
import { withReshardLock } from './reshard-lock.js';
import { planOwners } from './plans.js';
import { prepareMove } from './prepare-move.js';
import { ownerOf, SLOT_COUNT, type Address, type ClusterNode } from '../cluster/topology.js';

/** Few, because a command on several keys has to wait while its slot is migrating. */
const FILLED_SLOTS_PER_STEP = 32;
/**
 * The target announces each slot to every node, and clients wait while a node reads that burst. But
 * each step also has every node write its nodes.conf.
 */
const SLOTS_PER_STEP = 64;

export interface Progress {
  slots: number;
  totalSlots: number;
  keys: number;
}

export interface MoveOptions {
  /** Only plan. */
  dryRun?: boolean;
  slotsPerSecond?: number;
  /** Stops after the current step, with no slot half moved, and throws the signal's reason. */
  signal?: AbortSignal;
  /** Receives the plan before the first slot moves. If it throws, nothing moves. */
  beforeMoving?: (moves: Move[]) => Promise<void>;
  onProgress?: (progress: Progress) => void;
}

export interface Resharded {
  moves: Move[];
  keys: number;
}

/** Receives the live primaries, spares included. */
export type Planner = (primaries: ClusterNode[]) => Move[] | Promise<Move[]>;

export function reshard(
  admin: ClusterAdmin,
  plan: Planner,
  options: MoveOptions = {},
): Promise<Resharded> {
  const work = (): Promise<Resharded> => planAndMove(admin, plan, options);
  return options.dryRun ? work() : changeCluster(admin, work);
}

/** For a caller that is inside `changeCluster` already. */
export async function planAndMove(
  admin: ClusterAdmin,
  plan: Planner,
  options: MoveOptions,
): Promise<Resharded> {
  const { dryRun, slotsPerSecond = Infinity } = options;
  if (!(slotsPerSecond > 0)) {
    throw new RangeError(`A throttle must be above 0 slots per second, not ${slotsPerSecond}`);
  }
  const primaries = await readPrimaries(admin);
  const moves = await plan(primaries);
  if (dryRun) return { moves, keys: 0 };
  await options.beforeMoving?.(moves);
  return { moves, keys: await executeMoves(admin, moves, primaries, options) };
}

/** Runs `work` under the resharding lock, on a cluster with no slot half moved. */
export function changeCluster<T>(admin: ClusterAdmin, work: () => Promise<T>): Promise<T> {
  return withReshardLock(admin, async () => {
    if ((await finishMoves(admin)) > 0) await awaitAgreement(admin);
    return work();
  });
}

/** Gives `slots` to `target`. Returns the keys moved. */
export async function moveSlots(
  admin: ClusterAdmin,
  slots: number[],
  target: Address,
): Promise<number> {
  const bad = slots.find((slot) => !Number.isInteger(slot) || slot < 0 || slot >= SLOT_COUNT);
  if (bad !== undefined) throw new RangeError(`Slots run from 0 to ${SLOT_COUNT - 1}, not ${bad}`);
  const to = await admin.describe(target);
  if (to.role === 'replica') throw new Error(`${to.name} is a replica and cannot own slots`);
  const owners = new Map(slots.map((slot) => [slot, to]));
  return (await reshard(admin, (primaries) => planOwners(primaries, owners))).keys;
}

/** Puts every slot back on the shard that had it in `earlier`, a reply of `admin.topology()`. */
export function restoreLayout(admin: ClusterAdmin, earlier: ClusterNode[]): Promise<Resharded> {
  return reshard(admin, (primaries) => {
    const owners = new Map<number, ClusterNode>();
    for (let slot = 0; slot < SLOT_COUNT; slot++) {
      const ownerId = ownerOf(earlier, slot)?.id;
      const isOfThatShard = ({ id }: ClusterNode): boolean =>
        id === ownerId || earlier.some((node) => node.id === id && node.primaryId === ownerId);
      const owner = primaries.find(isOfThatShard);
      if (owner) owners.set(slot, owner);
    }
    return planOwners(primaries, owners);
  });
}

async function readPrimaries(admin: ClusterAdmin): Promise<ClusterNode[]> {
  const dead = (await admin.topology()).find(({ failed, role }) => failed && role === 'primary');
  if (dead) throw new Error(`${dead.name} is down and owns slots. Wait for it, or remove it`);
  return (await readLiveNodes(admin)).filter(({ role }) => role !== 'replica');
}

async function executeMoves(
  admin: ClusterAdmin,
  moves: Move[],
  primaries: ClusterNode[],
  { slotsPerSecond = Infinity, signal, onProgress }: MoveOptions,
): Promise<number> {
  const totalSlots = moves.reduce((sum, { slots }) => sum + slots.length, 0);
  // At least two, or a new shard that was interrupted would look like a dedicated shard, which has
  // one slot.
  const stepSize = Math.max(2, Math.min(SLOTS_PER_STEP, Math.floor(slotsPerSecond / 10)));
  const done = { slots: 0, totalSlots, keys: 0 };

  for (const move of moves) {
    await prepareMove(admin, move, primaries);
    for (const slots of await splitIntoSteps(admin, move, stepSize)) {
      signal?.throwIfAborted();
      const notBefore = performance.now() + (slots.length / slotsPerSecond) * 1000;
      done.keys += await migrate(admin, { ...move, slots }, primaries);
      done.slots += slots.length;
      onProgress?.({ ...done });
      if (notBefore > performance.now()) await sleep(notBefore - performance.now());
    }
    await awaitAgreement(admin);
  }
  return done.keys;
}

async function splitIntoSteps(
  admin: ClusterAdmin,
  { from, slots }: Move,
  stepSize: number,
): Promise<number[][]> {
  const source = admin.node(from);
  const keys = await Promise.all(slots.map((slot) => source.cluster('COUNTKEYSINSLOT', slot)));
  const steps: { slots: number[]; filled: number }[] = [];
  for (const [index, slot] of slots.entries()) {
    let step = steps.at(-1);
    if (!step || step.slots.length === stepSize || step.filled === FILLED_SLOTS_PER_STEP) {
      steps.push((step = { slots: [], filled: 0 }));
    }
    step.slots.push(slot);
    if (keys[index]! > 0) step.filled++;
  }
  return steps.map((step) => step.slots);
}
