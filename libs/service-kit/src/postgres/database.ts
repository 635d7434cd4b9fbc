import pg from 'pg';

/** A pool, or the one connection of a transaction. */
export type Queryable = Pick<pg.ClientBase, 'query'>;

/** Sends the statements that are started together with one system call, and not one call each. */
class CorkingClient extends pg.Client {
  override query(...args: unknown[]): never {
    const socket = this.connection.stream;
    socket.cork();
    process.nextTick(() => socket.uncork());
    return super.query(...(args as [string])) as never;
  }
}

/** A pool in which every wait has a timeout, and which survives a restart of Postgres. */
export class Database extends pg.Pool {
  constructor(connectionString: string, options: pg.PoolConfig = {}) {
    super({
      connectionString,
      connectionTimeoutMillis: 2000,
      // Postgres cancels a slow statement; the client gives up on a Postgres that is frozen.
      statement_timeout: 2000,
      query_timeout: 3000,
      // A process that freezes in a transaction must not keep its row locks.
      idle_in_transaction_session_timeout: 3000,
      idleTimeoutMillis: 60_000,
      // Statements that are started together leave together, and run in that order.
      pipeline: true,
      Client: CorkingClient,
      ...options,
    });
    // A lost connection fails its query, if it has one. Without a listener it also ends the process.
    this.on('error', () => undefined);
    this.on('connect', (client) => client.on('error', () => undefined));
  }

  /** If this throws during COMMIT, the outcome is unknown. */
  async transaction<Result>(work: (tx: Queryable) => Promise<Result>): Promise<Result> {
    const client = await this.connect();
    try {
      await client.query('BEGIN');
      const result = await work(client);
      await client.query('COMMIT');
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, and works in whatever state the error left it.
      client.release(true);
      throw error;
    }
  }
}

/**
 * Awaits two statements that were started together in one transaction. If the first fails, so does
 * the second, with "transaction is aborted", and `Promise.all` might give that as the cause.
 */
export async function awaitInSequence<A, B>(
  first: Promise<A>,
  second: Promise<B>,
): Promise<[A, B]> {
  second.catch(() => undefined);
  return [await first, await second];
}
