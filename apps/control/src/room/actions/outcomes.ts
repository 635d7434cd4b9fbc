/** The words for what an action did. These are pure functions of what happened. */
import { isDedicated, sharedShards } from '@doorbuster/cluster-ops';
import type { ClusterNode, RebalanceResult, Resharded } from '@doorbuster/cluster-ops';
import type { ActionOutcome } from '@doorbuster/contracts';
import { formatFigure, spokenName } from '@doorbuster/formatting';

export interface PutBack {
  done: string[];
  notDone: string[];
}

export const slotCount = (count: number): string =>
  `${formatFigure(count)} ${count === 1 ? 'slot' : 'slots'}`;

export const describeSwitch = (name: string, value: string): string =>
  `${spokenName(name).replace(/^./, (first) => first.toUpperCase())} ${value}`;

export function describePutBack({ done, notDone }: PutBack): ActionOutcome {
  if (notDone.length > 0) return { message: 'Not everything was put back', done, notDone };
  if (done.length > 0) return { message: 'Everything put back', done };
  return { message: 'The control room has no change to put back' };
}

export function describeMoves({ moves, keys }: Resharded, ifNone: string): ActionOutcome {
  const slots = moves.reduce((sum, move) => sum + move.slots.length, 0);
  return { message: slots === 0 ? ifNone : `Slots moved: ${slots}. Keys moved: ${keys}` };
}

/** `nodes` is the layout after the moves. */
export function describeRebalance(
  result: Resharded | RebalanceResult,
  nodes: ClusterNode[],
): ActionOutcome {
  const shared = sharedShards(nodes);
  if (shared.length === 1) {
    const reason =
      `${shared[0]!.name} has no shard to share its slots with, because a rebalance leaves spares ` +
      'and dedicated shards alone. First move a few slots to each node that should be a shard';
    return { message: 'No slot was moved', notDone: [reason] };
  }
  const notDone = nodes
    .filter(isDedicated)
    .map(({ name }) => `${name} was left out, because it is dedicated to one slot`);
  if (!('shards' in result)) {
    return { ...describeMoves(result, 'The shards already have equal numbers of slots'), notDone };
  }
  if (result.unsplittable) {
    notDone.push(
      `The slot of ${result.unsplittable.key} alone gets more than one shard's share, and a slot ` +
        'cannot be split. Use a remedy for hot keys',
    );
  }
  return { ...describeMoves(result, 'No move would make the load clearly more even'), notDone };
}
