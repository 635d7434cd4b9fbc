import { once } from 'node:events';
import { chownSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { launch, type Launch } from '../os/launch.js';
import { isRoot } from '../paths.js';
import { LOOPBACK } from '../os/ports.js';
import { postgresUser } from './postgres-user.js';

export interface PostgresOptions {
  /** Path of the `postgres` program. `initdb` is in the same directory. */
  postgres: string;
  directory: string;
  port: number;
  password: string;
}

const SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: '',
  max_connections: 300,
  shared_preload_libraries: 'pg_stat_statements',
};

// In the plain C locale, search would not fold the case of letters such as É.
const LOCALE = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8';

/**
 * After a power cut, the pid in postmaster.pid may be another program's, and Postgres would refuse
 * to start. It ignores the pid in PG_GRANDPARENT_PID. That is safe, because it also checks the old
 * server's shared memory, and still refuses to start while any process uses that.
 */
const IGNORING_OLD_PID = 'read -r pid 2>/dev/null <"$0"; PG_GRANDPARENT_PID=$pid exec "$@"';

export function superuserUrl(port: number, password: string, database = 'doorbuster'): string {
  return `postgres://postgres:${password}@${LOOPBACK}:${port}/${database}`;
}

/**
 * Root runs Postgres as a user who may not be allowed to traverse the parent directories, such as
 * /root. So root opens the directory, and Postgres reaches it through that descriptor.
 */
function access(directory: string): { path: string } & Omit<Launch, 'command'> {
  const env = { LC_ALL: LOCALE };
  if (!isRoot) return { path: directory, env };
  const { uid, gid } = statSync(directory);
  const path = process.platform === 'linux' ? '/proc/self/fd/3' : directory;
  return { path, env, user: { uid, gid }, openDirectory: directory };
}

/**
 * Creates the data directory, unless it exists. It is built elsewhere and then renamed, so it is
 * never incomplete.
 */
export async function initPostgres(
  { postgres, directory, password }: PostgresOptions,
  { durable = true } = {},
): Promise<void> {
  if (existsSync(join(directory, 'data'))) return;
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  // A unique name, because the initdb of an interrupted start may still be running.
  const draft = mkdtempSync(join(directory, 'draft-'));
  const [passwordFile, log] = [join(draft, 'password'), join(draft, 'initdb.log')];
  writeFileSync(passwordFile, password, { mode: 0o600 });
  const user = postgresUser();
  if (user) for (const own of [directory, draft, passwordFile]) chownSync(own, user.uid, user.gid);

  const { path, ...launchOptions } = access(directory);
  const command = [
    join(dirname(postgres), 'initdb'),
    `--pgdata=${join(path, basename(draft), 'data')}`,
    `--pwfile=${join(path, basename(draft), 'password')}`,
    '--username=postgres',
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    `--locale=${LOCALE}`,
    ...(durable ? [] : ['--no-sync']),
  ];
  try {
    const [code] = (await once(launch({ command, ...launchOptions }, log), 'exit')) as [
      number | null,
    ];
    if (code !== 0) throw new Error(`initdb failed:\n${readFileSync(log, 'utf8')}`);
    renameSync(join(draft, 'data'), join(directory, 'data'));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

export function postgresLaunch(
  { postgres, directory, port }: PostgresOptions,
  overrides: Record<string, string | number> = {},
): Launch {
  const { path, ...launchOptions } = access(directory);
  const settings = Object.entries({ ...SETTINGS, port, ...overrides });
  return {
    command: [
      ...['sh', '-c', IGNORING_OLD_PID, join(path, 'data/postmaster.pid')],
      postgres,
      ...['-D', join(path, 'data')],
      ...settings.flatMap(([name, value]) => ['-c', `${name}=${value}`]),
    ],
    stopSignal: 'SIGINT', // On SIGTERM, Postgres waits for every client to leave.
    ...launchOptions,
  };
}
