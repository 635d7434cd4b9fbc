/**
 * Asks for the sizes of the keys that were read.
 *
 * MEMORY USAGE is the one command that suits: it does not count as an access, so eviction by LRU or
 * LFU is not changed, and it looks at only five elements of a collection. STRLEN, HLEN and the like
 * count as an access.
 */
import {
  isBuiltIn,
  unescapeWord,
  type ClusterAdmin,
  type KeyTraffic,
} from '@doorbuster/cluster-ops';
import { groupBy } from '@doorbuster/redis-patterns';
import type { NamedAddress } from './discover.js';
import type { Gaps } from './gaps.js';

/** For each node. A key that is read rarely can still have most of the bytes. */
export const MAX_KEYS_SIZED = 1000;
const BUSIEST_SIZED = 10;

export type Sizes = Map<KeyTraffic, number>;

export const hasReply = (key: KeyTraffic): boolean =>
  key.values + key.collections + key.elements > 0;

/** `keys` are the busiest first. Returns null if the node refuses. */
export async function readSizes(
  admin: ClusterAdmin,
  node: NamedAddress,
  keys: KeyTraffic[],
  gaps: Gaps,
): Promise<Sizes | null> {
  // A module may walk a whole value to size it. That is fine only if clients read all of it too.
  const isBuiltInType = (key: KeyTraffic): boolean => Object.keys(key.byCommand).every(isBuiltIn);
  const wanted = keys
    .filter((key, rank) => hasReply(key) || (rank < BUSIEST_SIZED && isBuiltInType(key)))
    .slice(0, MAX_KEYS_SIZED);

  const redis = admin.node(node);
  const sizes: Sizes = new Map();
  const readSize = async (key: KeyTraffic): Promise<void> => {
    const size = await redis.memory('USAGE', unescapeWord(key.printed)).catch((error: Error) => {
      // The key has moved to another node since.
      if (/^(MOVED|ASK) /.test(error.message)) return null;
      throw error;
    });
    sizes.set(key, size ?? 0);
  };
  // Database 0 comes first, because a new connection is there without SELECT.
  const databases = [...groupBy(wanted, (key) => key.database)].sort(([a], [b]) => a - b);
  for (const [database, group] of databases) {
    if (database > 0 && !(await gaps.attempt(node.name, 'SELECT', redis.select(database))))
      return null;
    // One key first, so that a refusal is one entry in the server's ACL log.
    const reading = readSize(group[0]!).then(() => Promise.all(group.slice(1).map(readSize)));
    if (!(await gaps.attempt(node.name, 'MEMORY USAGE', reading))) return null;
  }
  return sizes;
}
