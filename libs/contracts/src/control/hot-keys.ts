import type { KeyRate } from '@doorbuster/redis-patterns';

/** Where a gateway tells what its detector sees, on its private port. */
export const HOT_KEYS_PATH = '/internal/hot-keys';

export interface GatewayHotKeys {
  /** Reads of all products together. */
  perSecond: number;
  keys: KeyRate[];
}

/** Where control tells what all gateways see together. */
export const SHOP_HOT_KEYS_PATH = '/api/hot-keys';

/** `hot` if any gateway treats it so. `node` is null while no node serves the slot. */
export interface PlacedKey extends KeyRate {
  slot: number;
  node: string | null;
}

export interface ShopHotKeys {
  perSecond: number;
  keys: PlacedKey[];
  gateways: number;
  /** Gateways that did not answer, and whose reads are therefore missing. */
  silent: string[];
}

/**
 * The reply at `SHOP_HOT_KEYS_PATH`. It takes a second, because control listens to the nodes, so ask
 * when somebody wants to know. Without the admin token, key names are cut to their family
 * (`session:…`), except those of products, and addresses are replaced with aliases.
 */
export interface DiagnosedHotKeys extends ShopHotKeys {
  clusters: ClusterDiagnosis[];
  /** Clusters that could not be measured, each with the reason. */
  unmeasured: string[];
}

export type HotCause = 'popular-entity' | 'bad-partition-key' | 'time-based-key' | 'herd';

export interface HotKeyFinding {
  /**
   * `big-key` and `expensive-command`: a key is hot by its bytes or by its CPU time.
   * `uneven-slots`: a shard is hot, and no one key or hash tag is to blame.
   */
  cause: HotCause | 'big-key' | 'expensive-command' | 'uneven-slots';
  /** The key, the hash tag or the node. */
  subject: string;
  node: string;
  /** A sentence each. */
  evidence: string;
  remedy: string;
}

export interface ClusterDiagnosis {
  cluster: 'cache' | 'state';
  /** Empty while the load is even. The heaviest first. */
  findings: HotKeyFinding[];
  /** `busy` is the share of a core that the node used, or of its cap if that is more. */
  shards: { node: string; perSecond: number; busy: number }[];
  hottestOverMedian: number | null;
  topKeyOverMedian: number | null;
  /** What is left of the busiest node, from 0 to 1. The average would promise more. */
  headroom: number;
  hitRatio: number | null;
  evictionsPerSecond: number;
  /** The busiest keys as Redis sees them, which is after the remedies. */
  keys: { key: string; slot: number; node: string; perSecond: number; share: number }[];
  /** Among the busiest keys. */
  bigKeys: { key: string; bytes: number }[];
  /** From the last minute of SLOWLOG. */
  slowKeys: { key: string; command: string; ms: number }[];
  /** The costliest by HOTKEYS, where the server has it. `perSecond` is from our sample. */
  serverKeys: ({ key: string; perSecond: number } & ServerCost)[];
  /** The same by CLUSTER SLOT-STATS. */
  serverSlots: ({ slot: number; perSecond: number } & ServerCost)[];
}

/** By the server's own count, over the sample. */
export interface ServerCost {
  cpuMs: number;
  /** In and out together. Null if the server did not say. */
  bytes: number | null;
}
