import { eventually, startRedis, whileSending } from '@doorbuster/testing';
import { Redis } from 'ioredis';
import { parseRedisUrl } from '../measure/redis-url.js';
import { reportOnServer } from './report-on-server.js';

const READ_ONLY = '+info +monitor +select +cluster|nodes +slowlog|get +memory|usage ~*';
const PASSWORD = 'p#ss/w@rd?%';

let server, redis;
beforeAll(async () => {
  server = await startRedis('--maxmemory-policy', 'allkeys-lfu', '--lfu-log-factor', '0');
  redis = new Redis(server.url);
  await redis.mset(Array.from({ length: 100 }, (_, id) => [`cold:${id}`, 'x'.repeat(900)]).flat());
  await redis.set('big', 'x'.repeat(50_000));
  await redis.rpush('feed', ...Array(2000).fill('x'.repeat(1000)));
});
afterAll(async () => {
  redis.disconnect();
  await server.stop();
});

async function look({ rules = READ_ONLY, path = '', ...options } = {}) {
  await redis.acl('SETUSER', 'looker', 'reset', 'on', `>${PASSWORD}`, ...rules.split(' '));
  const target = parseRedisUrl(`looker:${PASSWORD}@${server.host}:${server.port}${path}`);
  return reportOnServer([target], {
    seconds: 0.6,
    maxCommands: 1e5,
    timeoutMs: 30_000,
    ...options,
  });
}
const lookDuring = (send, options) => whileSending(send, () => look(options));
const cold = (n) => redis.get(`cold:${n % 97}`);
/** Sends `share` tenths of the commands with `hot`. */
const planted = (share, hot) => (n) => (n % 10 < share ? hot() : cold(n));
const near = (share) => expect.closeTo(share, 1);

test('a user with only diagnostic commands finds a hot key, and sees no value', async () => {
  const report = await lookDuring(planted(3, () => redis.set('hot', 'a-private-value')));
  expect(report).toMatchObject({ verdict: 'hot', target: server.url });
  expect(report.gaps.filter(({ mayHideAlerts }) => mayHideAlerts)).toEqual([]);
  expect(report.keys[0]).toMatchObject({ key: 'hot', share: near(0.3), readsPerSecond: 0 });
  expect(report.families[0]).toMatchObject({ family: 'cold:*', keys: 97, writesPerSecond: 0 });
  expect(report.alerts).toMatchObject([{ key: 'hot', lab: { name: 'hot-counter' } }]);
  expect(JSON.stringify(report)).not.toMatch(/private-value|p#ss|p%23ss/);
});

test('a key with 10% of the reads and 86% of the bytes raises an alert', async () => {
  const { keys, alerts } = await lookDuring(planted(1, () => redis.get('big')));
  expect(keys[0]).toMatchObject({ key: 'big', share: near(0.1), bytesShare: near(0.86) });
  expect(alerts).toMatchObject([{ cause: 'big-key', key: 'big' }]);
});

test('a big list is hot by bytes only if much of it is read', async () => {
  const reading = (last) =>
    lookDuring(
      planted(1, () => redis.lrange('feed', 0, last)),
      { seconds: 1.5 },
    );
  expect((await reading(49)).alerts).toMatchObject([{ cause: 'big-key', key: 'feed' }]);
  expect((await reading(0)).alerts).toEqual([]);
});

test('looking sends only diagnostic commands, and is no access to a key', async () => {
  const monitored = () =>
    eventually(async () => expect(await redis.client('LIST')).toMatch('cmd=monitor'));
  await redis.set('sized', 1);
  await redis.config('RESETSTAT');
  const looking = look({ rules: '+@all ~*', seconds: 60, maxCommands: 50 });
  await monitored();
  await redis.get('sized');
  const frequency = await redis.object('FREQ', 'sized');
  const report = await whileSending(
    () => redis.ping(),
    () => looking,
  );

  expect(report.method.join()).toMatch('limit of commands');
  expect(report.keys).toMatchObject([{ key: 'sized', bytesShare: 1 }]);
  expect(await redis.object('FREQ', 'sized')).toBeLessThanOrEqual(frequency);
  const sent = (await redis.info('commandstats')).match(/(?<=cmdstat_)[a-z]+/g);
  const ours = sent.filter((name) => !/^(acl|client|config|get|object|ping|hotkeys)$/.test(name));
  expect(new Set(ours)).toEqual(new Set(['auth', 'info', 'memory', 'monitor', 'slowlog']));
});

test.each([
  ['+monitor', /^Could not look at any key/],
  ['+memory|usage ~*', /^Could not look at everything/],
  ['+info', /^Could not look at everything/],
])('without %s the report is incomplete, and names the rule', async (aclRule, summary) => {
  const rules = READ_ONLY.replace(aclRule, '+ping');
  const report = await lookDuring(cold, { rules, seconds: 0.3 });
  expect(report).toMatchObject({ verdict: 'incomplete', summary: expect.stringMatching(summary) });
  expect(report.gaps.filter(({ mayHideAlerts }) => mayHideAlerts)).toMatchObject([{ aclRule }]);
});

test('databases are kept apart, and an address can choose one', async () => {
  const third = redis.duplicate({ db: 3 });
  const binary = Buffer.from([0xff, 0x22, 0x0a]);
  await third.set(binary, 'x'.repeat(2e6));
  const send = (n) => (n % 2 ? third.strlen(binary) : redis.strlen(n % 4 ? binary : 'other'));
  const [all, chosen] = [await lookDuring(send), await lookDuring(send, { path: '/3' })];
  third.disconnect();

  const key = String.raw`\xff\"\n`;
  expect(all.keys[0]).toMatchObject({ key, database: 3, share: near(0.5) });
  expect(all.keys).toHaveLength(3);
  expect(chosen).toMatchObject({ keys: [{ key, share: 1 }], bigKeys: [{ key }] });
  expect(chosen.method[0]).toMatch('Only database 3');
});

test('an abort ends MONITOR', async () => {
  const abort = new AbortController();
  const looking = look({ seconds: 600, signal: abort.signal });
  await eventually(async () => expect(await redis.client('LIST')).toMatch('cmd=monitor'));
  abort.abort();
  await expect(looking).rejects.toThrow('aborted');
  await eventually(async () => expect(await redis.client('LIST')).not.toMatch('user=looker'));
});
