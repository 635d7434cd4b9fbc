import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { createNodeNamer, type NodeNamer } from '@doorbuster/formatting/node-names';
import { parseClusterNodes } from '@doorbuster/redis-patterns';
import { Redis, type RedisOptions } from 'ioredis';
import { addressOf, type Address, type ClusterNode } from './topology.js';

interface Connection {
  redis: Redis;
  /** Traffic of this connection's earlier sockets. */
  sent: number;
  received: number;
}

/**
 * A plain connection to each node of one cluster. An operator talks to a chosen node, so a cluster
 * client, which routes by key and follows redirects, is the wrong tool.
 */
export class ClusterAdmin {
  readonly username: string;
  readonly password: string;
  readonly isTls: boolean;
  readonly seeds: Address[];
  private readonly connections = new Map<string, Connection>();
  private closed = false;

  /** `urls` are `redis://user:password@host:port` seeds that share one user; `rediss://` is TLS. */
  constructor(
    urls: string[],
    readonly timeoutMs = 5000,
    readonly nameOf: NodeNamer = createNodeNamer(),
    private readonly tls: ConnectionOptions = {},
  ) {
    if (!urls[0]) throw new Error('A cluster needs at least one seed address');
    const { username, password, protocol } = new URL(urls[0]);
    this.isTls = protocol === 'rediss:';
    this.username = decodeURIComponent(username) || 'default';
    this.password = decodeURIComponent(password);
    this.seeds = urls.map(addressOf);
  }

  /**
   * The shared connection to a node. A lost connection is replaced here, and its commands are never
   * resent.
   */
  node({ host, port }: Address): Redis {
    const old = this.connections.get(`${host}:${port}`);
    if (old && old.redis.status !== 'end') return old.redis;
    const connection = { ...this.ownTraffic({ host, port }), redis: this.connect({ host, port }) };
    this.connections.set(`${host}:${port}`, connection);
    return connection.redis;
  }

  /** A dedicated connection, for a command that blocks. The caller disconnects it. */
  connect(
    { host, port }: Address,
    options: Pick<RedisOptions, 'commandTimeout' | 'monitor'> = {},
  ): Redis {
    if (this.closed) throw new Error('This ClusterAdmin is closed');
    return new Redis({
      host,
      port,
      username: this.username,
      password: this.password,
      tls: this.tlsFor(host),
      protocol: 2,
      commandTimeout: this.timeoutMs,
      connectTimeout: this.timeoutMs,
      disconnectTimeout: 0,
      retryStrategy: () => null,
      enableReadyCheck: false,
      disableClientInfo: true,
      ...options,
    }).on('error', () => {}); // The commands in flight reject, which reports the error.
  }

  /** A cluster may announce IP addresses, while its certificate has the name of the seed. */
  tlsFor(host: string): ConnectionOptions | undefined {
    const servername = [host, this.seeds[0]!.host].find((name) => !isIP(name));
    return this.isTls ? { servername, ...this.tls } : undefined;
  }

  /** Bytes that the shared connection to a node has carried. */
  ownTraffic({ host, port }: Address): { sent: number; received: number } {
    const connection = this.connections.get(`${host}:${port}`);
    return {
      sent: (connection?.sent ?? 0) + (connection?.redis.stream?.bytesWritten ?? 0),
      received: (connection?.received ?? 0) + (connection?.redis.stream?.bytesRead ?? 0),
    };
  }

  /** The cluster as one node sees it, in order of address. */
  async viewFrom(node: Address): Promise<ClusterNode[]> {
    const nodes = parseClusterNodes(String(await this.node(node).cluster('NODES')), node.host);
    return nodes
      .map((each) => ({ ...each, name: this.nameOf(each.address) }))
      .sort((a, b) => a.address.localeCompare(b.address, 'en', { numeric: true }));
  }

  /** A node as it sees itself. Gossip may not have told the other nodes yet. */
  async describe(node: Address): Promise<ClusterNode> {
    return (await this.viewFrom(node)).find(({ myself }) => myself)!;
  }

  /** The cluster as the fastest seed sees it, so that a frozen node delays nothing. */
  async topology(): Promise<ClusterNode[]> {
    try {
      return await Promise.any(this.seeds.map((seed) => this.viewFrom(seed)));
    } catch (cause) {
      const seeds = this.seeds
        .map(({ host, port }) => `${host}:${port}`)
        .map(this.nameOf)
        .join(', ');
      const [first] = (cause as AggregateError).errors as Error[];
      throw new Error(`No Redis node answers at ${seeds}: ${first?.message}`, { cause });
    }
  }

  close(): void {
    this.closed = true;
    for (const { redis } of this.connections.values()) redis.disconnect();
  }
}

/** Calls `use` with a new ClusterAdmin, and closes it afterwards. */
export async function withCluster<T>(
  urls: string[],
  use: (admin: ClusterAdmin) => Promise<T>,
  timeoutMs?: number,
  nameOf?: NodeNamer,
): Promise<T> {
  const admin = new ClusterAdmin(urls, timeoutMs, nameOf);
  try {
    return await use(admin);
  } finally {
    admin.close();
  }
}
