import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launch } from '../os/launch.js';
import { ensureProgram } from '../programs/install.js';
import { Sandbox } from '../throwaway/sandbox.js';
import { waitForPostgres } from './postgres-client.js';
import { initPostgres, postgresLaunch, superuserUrl } from './postgres-server.js';

let box, options, server, pidFile;
const answers = () => waitForPostgres(superuserUrl(options.port, options.password, 'postgres'));

beforeAll(async () => {
  const [postgres] = await ensureProgram('postgres');
  box = await Sandbox.build('SIGQUIT', async (box) => box);
  const directory = join(box.directory, 'postgres');
  options = { postgres, directory, port: await box.ports.take(), password: 'secret' };
  pidFile = join(directory, 'data/postmaster.pid');
  await initPostgres(options, { durable: false });
  server = box.start(postgresLaunch(options, { fsync: 'off' }));
  await answers();
});
afterAll(() => box.stop());

test('a second Postgres does not start on data that is in use', async () => {
  const log = join(box.directory, 'second.log');
  const second = launch(postgresLaunch({ ...options, port: await box.ports.take() }), log);
  expect(await once(second, 'exit')).toEqual([1, null]);
  expect(readFileSync(log, 'utf8')).toContain('still in use');
  expect(parseInt(readFileSync(pidFile, 'utf8'))).toBe(server.pid);
});

test('Postgres starts when its old pid belongs to another program, which keeps running', async () => {
  const leftBehind = readFileSync(pidFile, 'utf8');
  await box.kill(server);
  const { user } = postgresLaunch(options);
  const other = box.start({ command: ['sleep', '600'], user });
  writeFileSync(pidFile, leftBehind.replace(/^\d+/, other.pid));

  box.start(postgresLaunch(options, { fsync: 'off' }));
  await answers();
  expect([other.exitCode, other.signalCode]).toEqual([null, null]);
});
