import type { ClusterAdmin } from './cluster-admin.js';
import type { Address } from './topology.js';

/**
 * Whether a node's last write to its disk failed, most often because the disk is full. A primary
 * then refuses every write with MISCONF. It still answers, so no replica takes over.
 */
export async function cannotSave(admin: ClusterAdmin, node: Address): Promise<boolean> {
  const info = await admin.node(node).info('persistence');
  return /^(aof_last_write|rdb_last_bgsave)_status:err/m.test(info);
}
