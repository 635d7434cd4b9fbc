// The servers here are scripts that print a version, which is all that is asked of them.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Home } from '../home/home.js';
import { defaultRedisNodes } from '../plan/plan.js';
import { canRead, serversForData } from './for-data.js';

/** The first bytes that Valkey 9.1 writes. */
const VALKEY_SNAPSHOT = 'VALKEY080\xfa\nvalkey-ver\x059.1.0\xfa\nredis-bits';
let home;

function write(path, text) {
  const file = join(home.path, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o755, encoding: 'latin1' });
  return file;
}
const server = (path, banner) => write(path, `#!/bin/sh\necho '${banner}'`);
const remember = (redisServer) =>
  home.plan.write({ programs: { redisServer: [redisServer] }, redis: defaultRedisNodes() });

beforeEach(() => {
  home = new Home(mkdtempSync(join(tmpdir(), 'doorbuster-data-')));
  const env = { PATH: `${join(home.path, 'bin')}:${process.env.PATH}` };
  jest.replaceProperty(process, 'env', env);
  server('bin/redis-server', 'Redis server v=7.0.15');
});
afterEach(() => {
  jest.restoreAllMocks();
  rmSync(home.path, { recursive: true });
});

test('a home without data can have any server', () => {
  expect(serversForData(home)).toEqual({});
});

describe('with data from Valkey, and Redis first on the PATH', () => {
  beforeEach(() => write('data/state-2/appendonlydir/appendonly.aof.1.base.rdb', VALKEY_SNAPSHOT));

  test('the home keeps its server', () => {
    const valkey = server('elsewhere/valkey-server', 'Valkey server v=9.1.0');
    remember(valkey);
    expect(serversForData(home).redisServer.command).toEqual([valkey]);
  });

  test('a later Valkey replaces one that is gone', () => {
    remember(join(home.path, 'gone'));
    const valkey = server('bin/valkey-server', 'Valkey server v=10.0.1');
    expect(serversForData(home).redisServer.command).toEqual([valkey]);
  });

  test('without one, the error names the writer and a way to keep the orders', () => {
    remember(join(home.path, 'gone'));
    process.env.PATH = join(home.path, 'bin');
    expect(() => serversForData(home)).toThrow(/^Valkey 9\.1 wrote.*keep.* orders.*state-\*/);
  });
});

test('data from a Postgres that is gone names that version', () => {
  write('data/postgres/data/PG_VERSION', '99\n');
  expect(() => serversForData(home)).toThrow(/^Postgres 99 wrote.*keep the orders.*postgresql@99/);
});

test.each([
  ['Redis 7.0.15', 'Redis 7.0', true],
  ['Redis 8.10.0', 'Redis 8.8', true],
  ['Redis 7.0.15', 'Redis 7.2', false],
  ['Valkey 8.1.0', 'Redis 7.2', true],
  ['Valkey 9.1.0', 'Redis 7.4', false],
  ['Redis 8.8.0', 'Valkey 8.0', false],
])('%s reads the data of %s: %s', (reader, writer, expected) => {
  const release = (text) => ({ product: text.split(' ')[0], version: text.split(' ')[1] });
  expect(canRead(release(reader), release(writer))).toBe(expected);
});
