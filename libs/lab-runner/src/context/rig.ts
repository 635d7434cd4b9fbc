import type { ClusterAdmin, ClusterName } from '@doorbuster/cluster-ops';
import type { CatalogClient, CheckoutClient, DropsClient } from '@doorbuster/platform';
import type { Platform } from '@doorbuster/platform/admin';
import type { ClusterClient } from '@doorbuster/redis-patterns';
import type { Queryable } from '@doorbuster/service-kit/postgres';

/** The test rig: connections to the running shop, and the programs that labs use. */
export interface Rig {
  platform: Platform;
  /** Postgres, as a role that may read pg_stat_statements. */
  database: Queryable;
  /** Postgres, as the read-only role that can read the tables of every service. */
  auditUrl: string;
  /** Clients that route by key, as the services' do. */
  cache: ClusterClient;
  state: ClusterClient;
  /** Connections to single nodes, for cluster-ops. */
  admins: Record<ClusterName, ClusterAdmin>;
  /** Each is a program and its first arguments. */
  commands: { k6?: string[]; redisServer: string[]; redisCli: string[] };
  adminToken: string;
  loadKey: string;
  /** RPC clients like the gateway's, for requests that must arrive together. */
  catalog: CatalogClient;
  checkout: CheckoutClient;
  drops: DropsClient;
  /** Commands per second that each shard can serve, while a cap is on. */
  caps: Partial<Record<ClusterName, number>>;
}
