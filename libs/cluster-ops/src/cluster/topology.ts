import * as patterns from '@doorbuster/redis-patterns';
import type { Address } from '@doorbuster/redis-patterns';

export { SLOT_COUNT, type Address, type SlotRange } from '@doorbuster/redis-patterns';

export interface ClusterNode extends patterns.ClusterNode {
  /** What to show to people: `cache-1`, or the address if the node has no other name. */
  name: string;
}

export function replicasOf(nodes: ClusterNode[], primary: ClusterNode): ClusterNode[] {
  return patterns.replicasOf(nodes, primary) as ClusterNode[];
}

export function ownerOf(nodes: ClusterNode[], slot: number): ClusterNode | undefined {
  return nodes.find((node) => node.slots.some(([first, last]) => first <= slot && slot <= last));
}

export function findNode(nodes: ClusterNode[], { host, port }: Address): ClusterNode {
  const node = nodes.find(({ address }) => address === `${host}:${port}`);
  if (node) return node;
  const known = nodes.map(({ name }) => name).join(', ');
  throw new Error(`${host}:${port} is not in this cluster, which has ${known}`);
}

export function countSlots(node: ClusterNode): number {
  return node.slots.reduce((sum, [first, last]) => sum + last - first + 1, 0);
}

export function listSlots({ slots }: ClusterNode): number[] {
  return slots.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, offset) => first + offset),
  );
}

/** The slots that are half moved to or from a node. Only its own view of the cluster has them. */
export function openSlotsOf({ migrating, importing }: ClusterNode): number[] {
  return [...migrating.keys(), ...importing.keys()];
}

/** Equal for two views that agree on members, roles and slots. */
export function layoutOf(view: ClusterNode[]): string {
  return view
    .map(({ id, primaryId, slots }) => `${id} ${primaryId} ${slots.join()}`)
    .sort()
    .join();
}

export function addressOf(url: string): Address {
  const { hostname, port } = new URL(url);
  // A URL has brackets around an IPv6 address, and a socket does not take them.
  return { host: hostname.replace(/^\[|]$/g, ''), port: Number(port || 6379) };
}
