// `doorbuster hotkeys` on a Redis that has nothing to do with the shop.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REPO_ROOT } from '@doorbuster/native-stack';
import { startRedis, whileSending } from '@doorbuster/testing';
import { Redis } from 'ioredis';

const HOT = '<script>\x1b[2J';
const folder = mkdtempSync(join(tmpdir(), 'hotkeys-'));
let server, redis;
beforeAll(async () => {
  server = await startRedis();
  redis = new Redis(server.url);
  await redis.acl('SETUSER', 'blind', 'on', '>hunter2', '+info');
});
afterAll(async () => {
  redis.disconnect();
  await server.stop();
  rmSync(folder, { recursive: true });
});

function hotkeys(args, { env, input } = {}) {
  const words = [join(REPO_ROOT, 'apps/cli/dist/main.js'), 'hotkeys', ...args];
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      words,
      { cwd: folder, env: { ...env } },
      (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin.end(input);
  });
}
const QUICK = ['--seconds', '0.5', '--timeout', '30'];

test('an alert gives exit code 2, and the name of a key stays text', async () => {
  const { code, stdout } = await whileSending(
    (n) => redis.get(n % 2 ? HOT : `cold:${n}`),
    () => hotkeys([server.url, ...QUICK, '--html', 'report.html']),
  );
  expect(code).toBe(2);
  expect(stdout).toContain(String.raw`popular-entity: <script>\u{1b}[2J`);
  const html = readFileSync(join(folder, 'report.html'), 'utf8');
  expect(html).toContain('&#60;script&#62;');
  expect(html).not.toContain('<script');
  expect(stdout + html).not.toContain('\x1b');
  const links = [...html.matchAll(/href="(.*?)"/g)].map(([, url]) => existsSync(new URL(url)));
  expect(links).toEqual([true, true]);
});

test('CACHE_URLS is examined in place of the shop, and a refusal gives exit code 3', async () => {
  const env = { CACHE_URLS: server.url.replace('//', '//blind@'), REDISCLI_AUTH: 'hunter2' };
  const { code, stdout, stderr } = await hotkeys(['--json', ...QUICK], { env });
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({
    code: 3,
    target: server.url,
    verdict: 'incomplete',
  });
  expect(stderr).toMatch(/CACHE_URLS is set[^]*Could not look/);
});

test('a wrong password gives exit code 1, and is not printed', async () => {
  const { code, stdout, stderr } = await hotkeys([
    server.url.replace('//', '//blind:hunter3@'),
    ...QUICK,
  ]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
  expect(stderr).toMatch('WRONGPASS');
  expect(stderr).not.toContain('hunter3');
});

test('standard input without a hot key gives exit code 0', async () => {
  const { code, stdout } = await hotkeys(['-', '--json'], {
    input: '1.000000 [0 lua] "GET" "a"\n',
  });
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({
    code: 0,
    keys: [{ key: 'a', share: 1 }],
    alerts: [],
  });
});
