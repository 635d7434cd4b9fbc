import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { downloadK6, K6_RELEASE } from './k6-release.js';

const { archive, build, checksums } = K6_RELEASE;
const directory = mkdtempSync(join(tmpdir(), 'doorbuster-k6-'));
const files = {};
const server = createServer(({ url }, reply) => reply.end(files[url.slice(1)]));
const download = (name) =>
  downloadK6(join(directory, name), `http://127.0.0.1:${server.address().port}`);

beforeAll(async () => {
  mkdirSync(join(directory, build));
  writeFileSync(join(directory, build, 'k6'), 'the program');
  files[archive] = execFileSync('tar', ['-cz', build], { cwd: directory });
  await once(server.listen(0, '127.0.0.1'), 'listening');
});
beforeEach(() => jest.replaceProperty(process, 'env', { PATH: process.env.PATH }));
afterEach(() => jest.restoreAllMocks());
afterAll(() => {
  server.close();
  rmSync(directory, { recursive: true });
});

test('an archive that matches its checksum is installed', async () => {
  const sum = createHash('sha256').update(files[archive]).digest('hex');
  files[checksums] = `${'0'.repeat(64)}  another.zip\n${sum}  ${archive}\n`;
  await download('good');
  expect(readFileSync(join(directory, 'good/bin/k6'), 'utf8')).toBe('the program');
});

test('the download goes through the proxy that the environment names', async () => {
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(server.address().port, '127.0.0.1')).pipe(socket).unref();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  process.env.http_proxy = `http://127.0.0.1:${proxy.address().port}`;
  await download('proxied').finally(() => proxy.close());
  expect(tunnels).toContain(`127.0.0.1:${server.address().port}`);
  expect(existsSync(join(directory, 'proxied/bin/k6'))).toBe(true);
});

test.each([
  [`${'0'.repeat(64)}  ${archive}`, 'was published'],
  ['', 'has no checksum'],
])('with the checksums %j nothing is installed', async (text, message) => {
  files[checksums] = text;
  await expect(download('bad')).rejects.toThrow(message);
  expect(existsSync(join(directory, 'bad'))).toBe(false);
});
