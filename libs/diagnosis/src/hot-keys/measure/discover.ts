/** Finds out what is behind an address: which server, and which other nodes. */
import { once } from 'node:events';
import { replicasOf, type Address, type ClusterAdmin } from '@doorbuster/cluster-ops';
import { reasonOf, type Gaps } from './gaps.js';

export type NamedAddress = Address & { name: string };

export interface Shard {
  primary: NamedAddress;
  replicas: NamedAddress[];
}

export interface Layout {
  source: 'cluster' | 'standalone';
  shards: Shard[];
}

export interface Server extends Layout {
  /** Such as `Valkey 9.1.0`. */
  product: string;
  /** For a standalone server, whose other nodes are not examined. */
  isReplica: boolean;
  replicaCount: number;
}

/** Connects, and throws the real cause. A command would only say that the connection is closed. */
export async function reach(admin: ClusterAdmin, node: Address): Promise<void> {
  const redis = admin.node(node);
  if (redis.status === 'ready') return;
  const signal = AbortSignal.timeout(admin.timeoutMs);
  const closed = once(redis, 'end', { signal }).then(() => {
    throw new Error('it closed the connection');
  });
  await Promise.race([once(redis, 'ready', { signal }), closed]).catch((error: unknown) => {
    throw signal.aborted ? new Error(`no reply within ${admin.timeoutMs} ms`) : error;
  });
}

export async function discover(admin: ClusterAdmin, gaps: Gaps): Promise<Server> {
  const seed = await reachAnySeed(admin);
  // A refusal of INFO is recorded later, with the other nodes'.
  const info = await admin
    .node(seed)
    .info()
    .catch(() => '');
  const field = (name: string): string => new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1] ?? '';
  if (field('(?:redis|server)_mode') === 'sentinel') {
    throw new Error(`${seed.name} is a Sentinel. Give the address of the primary that it watches`);
  }
  const valkeyVersion = field('valkey_version');
  const server: Server = {
    product: valkeyVersion ? `Valkey ${valkeyVersion}` : `Redis ${field('redis_version')}`.trim(),
    source: field('cluster_enabled') === '1' ? 'cluster' : 'standalone',
    shards: [{ primary: seed, replicas: [] }],
    isReplica: field('role') === 'slave',
    replicaCount: Number(field('connected_slaves')),
  };
  if (info && server.source === 'standalone') return server;

  const view = admin.viewFrom(seed).catch((error: unknown) => {
    if (reasonOf(error).includes('cluster support disabled')) return null;
    throw error;
  });
  const known = await gaps.attempt(seed.name, 'CLUSTER NODES', view);
  if (!known) return server;
  // Behind a tunnel or a port mapping, the address that worked is not the one that is announced.
  const nodes = known.map((node) =>
    node.myself ? { ...node, host: seed.host, port: seed.port } : node,
  );
  const shards = nodes
    .filter(({ role }) => role === 'primary')
    .map((primary) => ({
      primary,
      replicas: replicasOf(nodes, primary).filter(({ failed }) => !failed),
    }));
  if (shards.length === 0) throw new Error(`${seed.name} is in a cluster that serves no slots`);
  return { ...server, source: 'cluster', shards };
}

async function reachAnySeed(admin: ClusterAdmin): Promise<NamedAddress> {
  const seeds = admin.seeds.map((seed) => ({ ...seed, name: `${seed.host}:${seed.port}` }));
  try {
    return await Promise.any(seeds.map((seed) => reach(admin, seed).then(() => seed)));
  } catch (error) {
    const reason = reasonOf((error as AggregateError).errors[0]).replace(/\.$/, '');
    // The cause is left out, because ioredis attaches AUTH and its arguments to it.
    // eslint-disable-next-line preserve-caught-error
    throw new Error(
      `Cannot examine ${seeds[0]!.name}: ${reason}. ${adviceFor(reason, admin)}`.trim(),
    );
  }
}

function adviceFor(reason: string, { isTls, password }: ClusterAdmin): string {
  if (/WRONGPASS|NOAUTH/.test(reason)) {
    return password ? 'Check the user and the password.' : 'Set REDISCLI_AUTH to the password.';
  }
  if (/certificate required|handshake failure/.test(reason)) return 'It needs --cert and --key.';
  if (/cert's/.test(reason)) return 'Use a host name that the certificate has.';
  if (/certificate/.test(reason)) return "Name the certificate's authority with --cacert.";
  if (/ECONNRESET|closed|no reply|ETIMEDOUT|wrong version|disconnected/.test(reason)) {
    return isTls ? 'If it does not use TLS, use redis://.' : 'If it uses TLS, use rediss://.';
  }
  return '';
}
