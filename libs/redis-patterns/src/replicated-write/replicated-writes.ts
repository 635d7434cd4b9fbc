/**
 * A write that a failover cannot undo. Redis replicates after it has answered, so:
 *
 *   client:  DEL session  ->  OK
 *   primary: dies before its replica has heard
 *   replica: is promoted, and the session is back
 *
 * WAIT closes the gap, but only for writes made on the same connection, which it blocks. So these
 * writes have a connection of their own to each primary, and follow MOVED and ASK by hand.
 *
 * Keys: the caller's, one a write.
 * Guarantee: on return, every replica that the cluster takes for alive has the write.
 * Not guaranteed: anything after a rejection. The primary may have the write or not: repeat it.
 * When a replica is away: rejects until the cluster has marked it as failed.
 */
import { Redis, ReplyError } from 'ioredis';
import type { ClusterClient } from '../cluster/cluster-client.js';
import { parseClusterNodes, replicasOf } from '../cluster/cluster-nodes.js';

const WAIT_MS = 600;
const MAX_REDIRECTS = 5;

/** It sends one command, which must change something: since Redis 7.2, WAIT ignores one that did not. */
export type Write = (primary: Redis) => Promise<unknown>;

export class ReplicatedWrites {
  private readonly connections = new Map<string, Redis>();

  constructor(private readonly cluster: ClusterClient) {}

  async write(key: string, write: Write): Promise<void> {
    let address = this.cluster.addressOf(key);
    let asking = false;
    for (let redirects = 0; address && redirects <= MAX_REDIRECTS; redirects++) {
      const primary = this.connectionTo(address);
      try {
        await Promise.all([asking && primary.asking(), write(primary)]);
        return await waitForReplicas(primary);
      } catch (error) {
        const redirect = /^(MOVED|ASK) \d+ (\S+)/.exec((error as Error).message);
        // Writes that are queued behind a blocked WAIT would each block as long again.
        if (!(error instanceof ReplyError)) this.close(address, primary);
        if (!redirect) throw error;
        [asking, address] = [redirect[1] === 'ASK', redirect[2]];
      }
    }
    throw new Error('Found no Redis primary for the key');
  }

  disconnect(): void {
    for (const connection of this.connections.values()) connection.disconnect();
  }

  private close(address: string, connection: Redis): void {
    if (this.connections.get(address) === connection) this.connections.delete(address);
    if (connection.status !== 'end') connection.disconnect();
  }

  private connectionTo(address: string): Redis {
    const open = this.connections.get(address);
    if (open) return open;
    const colon = address.lastIndexOf(':');
    const connection = new Redis(Number(address.slice(colon + 1)), address.slice(0, colon), {
      ...this.cluster.options.redisOptions,
      replyMapping: 'legacy',
      retryStrategy: null,
    });
    connection.on('error', () => undefined).once('end', () => this.close(address, connection));
    this.connections.set(address, connection);
    return connection;
  }
}

async function waitForReplicas(primary: Redis): Promise<void> {
  const nodes = parseClusterNodes(String(await primary.cluster('NODES')), primary.options.host!);
  const self = nodes.find(({ myself }) => myself)!;
  // One that is merely suspected may be alive, and the next heir.
  const replicas = replicasOf(nodes, self).filter(({ givenUp }) => !givenUp);
  if (replicas.length > 0 && (await primary.wait(replicas.length, WAIT_MS)) < replicas.length) {
    throw new Error('A replica has not confirmed the write');
  }
}
