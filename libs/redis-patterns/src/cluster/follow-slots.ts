/**
 * Keeps a client's map of the slots current. A node that is alive says MOVED when the map is wrong,
 * but a frozen one says nothing, so somebody has to ask the others.
 *
 * ioredis's `slotsRefreshInterval` would open a connection and rebuild all 16,384 slots each time.
 * This asks on a connection that is open anyway, and has ioredis refresh only if the answer differs.
 */
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, Redis, RedisOptions } from 'ioredis';

const LOOK_EVERY_MS = 1000;

export const addressOf = ({ options }: { options: RedisOptions }): string =>
  `${options.host}:${options.port}`;

/** Runs until the client ends. `away` has the addresses that are not answering just now. */
export async function followSlots(cluster: Cluster, away: ReadonlySet<string>): Promise<void> {
  while (cluster.status !== 'end') {
    await sleep(LOOK_EVERY_MS, undefined, { ref: false });
    if (cluster.status !== 'ready') continue;
    const witnesses = cluster.nodes('master').filter((node) => !away.has(addressOf(node)));
    const agrees =
      witnesses.length > 0 &&
      (await agreesWith(witnesses[randomInt(witnesses.length)]!, cluster).catch(() => false));
    if (!agrees) cluster.refreshSlotsCache();
  }
}

async function agreesWith(witness: Redis, cluster: Cluster): Promise<boolean> {
  const listed = new Set<string>();
  for (const [first, last, ...nodes] of await witness.cluster('SLOTS')) {
    const addresses = nodes.map(([host, port]) => `${host}:${port}`);
    if ([first, last].some((slot) => cluster.slots[slot]?.join() !== addresses.join()))
      return false;
    for (const address of addresses) listed.add(address);
  }
  const known = cluster.nodes().map(addressOf);
  return known.length === listed.size && known.every((address) => listed.has(address));
}
