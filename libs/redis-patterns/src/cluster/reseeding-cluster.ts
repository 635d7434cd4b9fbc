/**
 * An ioredis Cluster that goes back to its seeds when no node that it knows answers, as after all
 * nodes have restarted on new IP addresses.
 *
 * ioredis reads its seeds again only when every connection has ended. A node that was never sent a
 * command, such as a replica, has no connection that could end, so that may never happen.
 *
 * It asks the seeds for the slot map and closes nothing. A refresh also fails when this process is
 * overloaded, and to reconnect then would fail every command in flight.
 *
 * Not guaranteed: that it notices another cluster, with the same password, at an old address.
 */
import { promisify } from 'node:util';
import { Cluster, Redis, type Callback, type ClusterNode, type RedisOptions } from 'ioredis';

export type ClientOptions = NonNullable<ConstructorParameters<typeof Cluster<'legacy'>>[1]>;

/** What this class uses of ioredis's private members. */
interface Internals {
  startupNodes: ClusterNode[];
  resolveStartupNodeHostnames(): Promise<RedisOptions[]>;
  /** Reads CLUSTER SLOTS on a new connection like `node`, and adopts the map and its nodes. */
  getInfoFromNode(this: void, node: Redis, done: (error?: Error) => void): void;
}

export class ReseedingCluster extends Cluster {
  private askingSeeds?: Promise<boolean>;

  override refreshSlotsCache(done?: Callback<void>): void {
    super.refreshSlotsCache((error) => {
      if (error?.name !== 'ClusterAllFailedError' || this.status !== 'ready') return done?.(error);
      this.askingSeeds ??= this.askSeeds()
        .catch(() => false)
        .finally(() => (this.askingSeeds = undefined));
      void this.askingSeeds.then((answered) => done?.(answered ? undefined : error));
    });
  }

  /** As in ioredis, whose own `duplicate` makes a plain Cluster. */
  override duplicate = ((seeds: ClusterNode[] = [], options: ClientOptions = {}) =>
    new ReseedingCluster(seeds.length > 0 ? seeds : this.internals.startupNodes, {
      ...this.options,
      ...options,
      redisOptions: { ...this.options.redisOptions, ...options.redisOptions },
    } as ClientOptions)) as Cluster['duplicate'];

  private get internals(): Internals {
    return this as unknown as Internals;
  }

  private async askSeeds(): Promise<boolean> {
    const readMapFrom = promisify(this.internals.getInfoFromNode).bind(this);
    for (const seed of await this.internals.resolveStartupNodeHostnames()) {
      if (this.status !== 'ready') break;
      try {
        await readMapFrom(new Redis({ ...this.options.redisOptions, ...seed, lazyConnect: true }));
        return true;
      } catch {
        // The next seed may answer.
      }
    }
    return false;
  }
}
