/** Measures the work of Redis and Postgres over a period, from their own counters. */
import {
  loadBetween,
  readLoad,
  type ClusterAdmin,
  type ClusterNode,
  type NodeLoad,
} from '@doorbuster/cluster-ops';
import type { Series } from '@doorbuster/contracts';
import type { Queryable } from '@doorbuster/service-kit/postgres';

export interface Usage {
  /**
   * Returns a figure for each node that had slots in the period and answered at its start and end.
   * Replicas are included only if the measurement asked for them.
   */
  perShard(figure: (load: NodeLoad) => number): Series;
  /** Counts the statements that Postgres ran whose text matches. */
  queries(pattern: RegExp): number;
}

export interface Span {
  end(): Promise<Usage>;
}

export async function startSpan(
  admin: ClusterAdmin,
  database: Queryable,
  withReplicas = false,
): Promise<Span> {
  const read = () => Promise.all([readNodes(admin), readStatements(database)]);
  const [nodesBefore, statementsBefore] = await read();
  return {
    async end() {
      const [nodes, statements] = await read();
      const shards = nodes.flatMap(({ node, load }) => {
        const before = nodesBefore.find((earlier) => earlier.node.id === node.id);
        if (!before) return [];
        const heldSlots = before.node.slots.length + node.slots.length > 0;
        const counts = heldSlots || (withReplicas && node.role === 'replica');
        return counts ? [{ name: node.name, load: loadBetween(before.load, load) }] : [];
      });
      return {
        perShard: (figure) =>
          Object.fromEntries(shards.map(({ name, load }) => [name, figure(load)])),
        queries: (pattern) => callsOf(statements, pattern) - callsOf(statementsBefore, pattern),
      };
    },
  };
}

async function readNodes(admin: ClusterAdmin): Promise<{ node: ClusterNode; load: NodeLoad }[]> {
  const readings = await Promise.allSettled(
    (await admin.topology()).map(async (node) => ({ node, load: await readLoad(admin, node) })),
  );
  return readings.flatMap((reading) => (reading.status === 'fulfilled' ? [reading.value] : []));
}

type Statement = { query: string; calls: number };

async function readStatements(database: Queryable): Promise<Statement[]> {
  const sql = 'SELECT query, calls::float8 FROM pg_stat_statements';
  const { rows } = await database.query<Statement>(sql);
  // Postgres hides the text of other roles' queries, and every count would then be 0.
  if (rows.some(({ query }) => query === '<insufficient privilege>')) {
    throw new Error('Labs count queries. Run this in Postgres: GRANT pg_read_all_stats TO control');
  }
  return rows;
}

function callsOf(statements: Statement[], pattern: RegExp): number {
  return statements.reduce((sum, { query, calls }) => sum + (pattern.test(query) ? calls : 0), 0);
}
