import { SpanKind } from '@opentelemetry/api';
import pg from 'pg';
import { currentTraceparent, inSpan } from '../tracing/spans.js';
import type { Queryable } from './database.js';

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/**
 * Turns SQL into a function. Each connection parses and plans it once. A `bigint` comes back as a
 * number, so keep such columns below 2^53.
 */
export function defineStatement<Row extends object>(
  name: string,
  text: string,
): (database: Queryable, ...values: unknown[]) => Promise<Row[]> {
  const step = { name, kind: SpanKind.CLIENT, attributes: { 'db.system.name': 'postgresql' } };
  const run = async (database: Queryable, values: unknown[]): Promise<Row[]> =>
    (await database.query<Row>({ name, text, values, types })).rows;
  return (database, ...values) => {
    const parent = currentTraceparent();
    return parent ? inSpan(step, parent, () => run(database, values)) : run(database, values);
  };
}
