import { cannotSave } from '@doorbuster/cluster-ops';
import { findShop, withShopCluster } from './find-shop.js';

const TIMEOUT_MS = 1500;

/** One message for each `state` node that answers, but cannot write to its disk. */
export function diskProblems(): Promise<string[]> {
  return withShopCluster(
    findShop().redisUrls.state,
    async (admin) => {
      const nodes = await admin.topology().catch(() => []);
      const failing = await Promise.all(
        nodes.map((node) => cannotSave(admin, node).catch(() => false)),
      );
      return nodes
        .filter((_, index) => failing[index])
        .map(
          ({ name }) =>
            `${name} cannot write to its disk, so its share of the orders, carts and sign-ins may get 503. ` +
            'The disk is probably full, and its log has the exact cause. Free some space, and it recovers by itself.',
        );
    },
    TIMEOUT_MS,
  );
}
