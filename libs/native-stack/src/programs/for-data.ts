// A home keeps the servers that it started with. If one is gone, another takes its place only if it
// can read the data, which says what wrote it.
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../home/home.js';
import { findProgram, type FoundProgram } from './find.js';

interface RedisRelease {
  product: 'Redis' | 'Valkey';
  version: string;
}

/** Valkey is a fork of this version of Redis. */
const FORKED_AT = '7.2';
/** An RDB file starts with its format, and then a field with the version of its writer. */
const RDB_WRITER = /(redis|valkey)-ver.(\d+\.\d+)/s;
const RDB_HEAD_BYTES = 64;

/** The servers for the data in a home. One is missing if it has no data yet. */
export function serversForData(home: Home): {
  redisServer?: FoundProgram;
  postgres?: FoundProgram;
} {
  return { redisServer: redisForData(home), postgres: postgresForData(home) };
}

export function postgresMajorOf(home: Home): string | undefined {
  const file = join(home.dataOf('postgres'), 'data/PG_VERSION');
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

function postgresForData(home: Home): FoundProgram | undefined {
  const major = postgresMajorOf(home);
  if (!major) return undefined;
  const last = home.plan.read()?.programs.postgres;
  const found = findProgram('postgres', {
    preferred: last ? [last] : undefined,
    accepts: ({ version }) => version.startsWith(`${major}.`),
  });
  if (found) return found;
  throw new Error(
    `Postgres ${major} wrote the data in ${home.data}, and no other major version can open it. ` +
      `To keep the orders, install it beside your other versions: brew install postgresql@${major}, ` +
      `apt-get install postgresql-${major}, or postgresql=${major} from conda-forge on the PATH. ` +
      'To delete all data instead, run ./doorbuster reset',
  );
}

function redisForData(home: Home): FoundProgram | undefined {
  const plan = home.plan.read();
  const folders = plan?.redis.map(({ id }) => home.dataOf(id)).filter(existsSync) ?? [];
  const writers = folders.flatMap(writersIn).sort((a, b) => compare(b.version, a.version));
  if (!writers[0]) return undefined;
  const found = findProgram('redis-server', {
    preferred: plan!.programs.redisServer,
    accepts: ({ banner, version }) => {
      const product = banner.startsWith('Redis') ? 'Redis' : 'Valkey';
      return writers.every((writer) => canRead({ product, version }, writer));
    },
  });
  if (found) return found;
  const { product, version } = writers[0];
  throw new Error(
    `${product} ${version} wrote the data in ${home.data}, and no server here can read it. ` +
      `Put ${product} ${version} or later on the PATH, and nothing is lost. ` +
      'Or keep the accounts, products and orders, and lose the sessions, carts and view counts: ' +
      `run ./doorbuster down, and delete the folders cache-* and state-* in ${home.data}`,
  );
}

function writersIn(folder: string): RedisRelease[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  // A running node may delete its temporary snapshot at any moment.
  const snapshots = files.filter((file) => /(^dump|\.base)\.rdb$/.test(file));
  return snapshots.flatMap((file) => {
    const [, name, version] = RDB_WRITER.exec(headOf(join(folder, file))) ?? [];
    return version ? [{ product: name === 'redis' ? 'Redis' : 'Valkey', version }] : [];
  });
}

function headOf(file: string): string {
  const [descriptor, head] = [openSync(file, 'r'), Buffer.alloc(RDB_HEAD_BYTES)];
  readSync(descriptor, head);
  closeSync(descriptor);
  return head.toString('latin1');
}

export function canRead(reader: RedisRelease, writer: RedisRelease): boolean {
  if (reader.product === writer.product) return compare(reader.version, writer.version) >= 0;
  return reader.product === 'Valkey' && compare(writer.version, FORKED_AT) <= 0;
}

const compare = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });
