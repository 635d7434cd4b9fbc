import { planOwners, type ClusterNode, type Move } from '@doorbuster/cluster-ops';
import type { EarlierOwner } from './undo-log.js';

/** The moves that return slots to their earlier shards, and the slots whose shard is not there. */
export function planReturn(
  primaries: ClusterNode[],
  earlier: EarlierOwner[],
): { moves: Move[]; stranded: EarlierOwner[] } {
  const owners = new Map<number, ClusterNode>();
  const stranded: EarlierOwner[] = [];
  for (const shard of earlier) {
    const owner = primaries.find(({ id }) => shard.nodeIds.includes(id));
    if (owner) for (const slot of shard.slots) owners.set(slot, owner);
    else stranded.push(shard);
  }
  return { moves: planOwners(primaries, owners), stranded };
}
