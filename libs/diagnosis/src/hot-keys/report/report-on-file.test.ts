import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reportOnFile } from './report-on-file.js';

const folder = mkdtempSync(join(tmpdir(), 'monitor-'));
afterAll(() => rmSync(folder, { recursive: true }));

function reportOn(text) {
  writeFileSync(join(folder, 'monitor.log'), text);
  return reportOnFile(join(folder, 'monitor.log'), {});
}
const lines = (count, wordsOf) =>
  Array.from({ length: count }, (_, n) => `${1000 + n}.000000 [0 10.0.0.7:1] ${wordsOf(n)}\n`).join(
    '',
  );

test('Lua, IPv6, binary and broken lines are read as they are saved', async () => {
  const report = await reportOn(
    String.raw`OK
10.000000 [0 [::1]:5000] "AUTH" "PRIVATE"
10.100000 [0 [::1]:5000] "EVAL" "PRIVATE" "1" "caf\xc3\xa9" "PRIVATE"
10.200000 [0 lua] "incr" "caf\xc3\xa9"

10.300000 [0 unix:/run/redis.sock] "MSET" "caf\xc3\xa9" "PRIVATE\" \"x" "\xff" "PRIVATE"
10.400000 [2 10.0.0.7:1] "GET" "caf\xc3\xa9"
12.000000 [0 10.0.0.7:1] "GET" "caf\xc3\xa9"
12.100000 [0 10.0.0.7:1] "SET" "cut" "PRIV`.replaceAll('\n', '\r\n'),
  );
  expect(report.keys).toMatchObject([
    { key: 'café', database: 0, count: 3, share: 0.6, readsPerSecond: 0.5, writesPerSecond: 1 },
    { key: String.raw`\xff`, count: 1 },
    { key: 'café', database: 2, count: 1 },
  ]);
  expect(report).toMatchObject({ maxError: 0, skipped: { count: 1, first: { line: 9 } } });
  expect(JSON.stringify(report)).not.toContain('PRIV');
});

test('a long file has exact counts for its keys, and finds a tag of keys that come once', async () => {
  const keyOf = (n) => (n % 4 === 0 ? 'hot' : n % 4 === 1 ? `cart:{US}:${n}` : `user:${n}`);
  const { keys, alerts, families } = await reportOn(lines(60_000, (n) => `"GET" "${keyOf(n)}"`));
  expect(keys.slice(0, 2)).toMatchObject([{ key: 'hot', count: 15_000 }, { count: 1 }]);
  expect(alerts.map(({ cause, key }) => `${cause} ${key}`).sort()).toEqual([
    'bad-partition-key {US}',
    'popular-entity hot',
  ]);
  expect(families[0].family).toBe('user:*');
  expect(Math.abs(families[0].share - 0.5)).toBeLessThan(0.01);
});

test('a key that is written with big values raises an alert', async () => {
  const value = (n) => 'x'.repeat(n % 101 === 0 ? 20_000 : 10);
  const { alerts } = await reportOn(lines(2000, (n) => `"SET" "key:${n % 101}" "${value(n)}"`));
  expect(alerts).toMatchObject([{ cause: 'big-key', key: 'key:0' }]);
});

test('a file that is largely unreadable is never called clear', async () => {
  const even = lines(500, (n) => `"GET" "key:${n % 50}"`);
  expect((await reportOn(even)).verdict).toBe('clear');
  expect((await reportOn(even + 'noise\n'.repeat(100))).verdict).toBe('incomplete');
  await expect(reportOn('OK\nnoise\n')).rejects.toThrow('monitor.log has no line of MONITOR');
});
