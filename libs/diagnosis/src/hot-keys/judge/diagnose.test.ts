import { keySlot } from '@doorbuster/redis-patterns';
import fc from 'fast-check';
import { totalOf } from '../measurements.js';
import { diagnose } from './diagnose.js';

const BUSY = { cpuMs: 400 };
const NODES = ['a', 'b', 'c'];
const traffic = (key, byCommand, node = NODES[Math.floor(keySlot(key) / 5462)]) => {
  const perSecond = Object.values(byCommand).reduce((sum, rate) => sum + rate);
  const reads = (byCommand.get ?? 0) + (byCommand.hgetall ?? 0) + (byCommand.zcard ?? 0);
  const costs = { perSecond, bytesPerSecond: 1000 * perSecond, cpu: perSecond / 1e6 };
  return { key, database: 0, slot: keySlot(key), node, byCommand, reads, ...costs };
};
const many = (count, name, byCommand, node) =>
  Array.from({ length: count }, (_, index) => traffic(name(index), byCommand, node));
const tail = many(300, (id) => `product:${id}`, { get: 1 });

const measured = (keys, load = {}, extra = {}) => ({
  source: 'cluster',
  keys: keys.toSorted((a, b) => b.perSecond - a.perSecond),
  shards: NODES.map((node) => ({
    node,
    seconds: 1,
    total: totalOf(keys.filter((key) => key.node === node)),
    load: { timeMs: 1000, cpuMs: 10, keyReads: 400, keyMisses: 0, evictions: 0, ...load },
    ...{ slowKeys: [], serverKeys: [], serverSlots: [], ...extra },
  })),
});
const findings = (keys, load) => diagnose(measured([...tail, ...keys], load)).findings;

test.each(
  [
    ['popular-entity', /near cache/, [traffic('product:4242', { get: 700 })]],
    ['popular-entity', /salt/, [traffic('views:4242', { incrby: 700 })]],
    ['popular-entity', /near cache/, many(3, (part) => `{user:1}:${part}`, { hgetall: 200 })],
    ['popular-entity', /near cache/, [traffic('read-and-written', { get: 200, set: 200 })]],
    [
      'popular-entity',
      /salt/,
      [traffic('limit:1', { zremrangebyscore: 200, zcard: 200, zadd: 200 })],
    ],
    [
      'popular-entity',
      /salt/,
      [
        ...many(3, (part) => `{7}:${part}`, { incrby: 200 }),
        ...many(30, (id) => `{7}:other:${id}`, { incrby: 1 }),
      ],
    ],
    ['bad-partition-key', /user/, many(200, (user) => `cart:{US}:${user}`, { set: 2 })],
    ['time-based-key', /date/, many(200, (user) => `cart:{2031-05-17}:${user}`, { set: 2 })],
    ['time-based-key', /date/, [traffic('orders:20310517', { zadd: 400 })]],
    ['herd', /refill lock/, [traffic('product:4242', { get: 200, set: 200 })], { keyMisses: 200 }],
    ['big-key', /Split/, [{ ...traffic('page', { get: 30 }), bytesPerSecond: 2e6 }]],
    ['expensive-command', /Cache/, [{ ...traffic('visitors', { pfcount: 30 }), cpu: 0.3 }], BUSY],
    ['uneven-slots', /Rebalance/, many(500, (id) => `page:${id}`, { get: 1 }, 'a')],
  ].map(([cause, remedy, keys, load]) => ({ cause, remedy, keys, load })),
)('$cause is diagnosed, with the remedy $remedy', ({ cause, remedy, keys, load }) => {
  expect(findings(keys, load)).toMatchObject([{ cause, remedy: expect.stringMatching(remedy) }]);
});

test.each([
  ['popular-entity', 200],
  ['herd', 400],
])('beside 200 reads of absent keys, GET and SET are %s with %i misses', (cause, keyMisses) => {
  const absent = many(200, (id) => `absent:${id}`, { get: 1 }, 'a').map((key, id) =>
    id < 50 ? { ...key, size: 0 } : key,
  );
  const keys = [traffic('counter', { get: 200, set: 200 }, 'a'), ...absent];
  expect(diagnose(measured(keys, { keyMisses })).findings).toMatchObject([{ cause }]);
});

test.each([
  [{ get: 200, set: 200 }, '50% of them are reads'],
  [{ get: 100, incr: 300 }, '75% of them are writes'],
])('the evidence for %j says that %s', (byCommand, words) => {
  expect(findings([traffic('counter', byCommand)])[0].evidence).toContain(words);
});

test("a key's share triggers the alert long before its shard has 5x the median", () => {
  const found = diagnose(measured([...tail, traffic('product:4242', { get: 100 })]));
  expect(found.hottestOverMedian).toBeLessThan(2.5);
  expect(found.findings).toMatchObject([{ subject: 'product:4242' }]);
  expect(found.topKeyOverMedian).toBe(100);
});

test('there is no finding for an idle cluster, very low traffic, or balanced partitions', () => {
  const partitions = NODES.map((node) => traffic(`orders:{${node}}`, { xadd: 500 }, node));
  for (const keys of [[], [traffic('product:1', { get: 49 })], partitions]) {
    expect(diagnose(measured(keys)).findings).toEqual([]);
  }
});

test('there is no finding under any even load', () => {
  const family = fc.constantFrom('product:#', 'cart:{#}', 'visit:2031-05-17:{#}');
  const even = fc.property(
    family,
    fc.integer({ min: 100, max: 500 }),
    fc.integer({ min: 1, max: 1e4 }),
    (name, count, get) => {
      const keys = many(count, (id) => name.replace('#', id), { get });
      expect(diagnose(measured(keys)).findings).toEqual([]);
    },
  );
  fc.assert(even, { seed: 1, numRuns: 30 });
});

test('a random sample of even load has no finding, however few its keys or its commands', () => {
  const even = fc.property(
    fc.constantFrom(2, 3, 4, 5, 8, 20, 50, 1000),
    fc.constantFrom(5, 30, 100, 300, 2000),
    fc.constantFrom(0.05, 1),
    fc.infiniteStream(fc.noBias(fc.nat())),
    (distinct, commands, seconds, draws) => {
      const counts = new Map();
      for (let sent = 0; sent < commands; sent++) {
        const key = `product:${draws.next().value % distinct}`;
        counts.set(key, (counts.get(key) ?? 0) + 1);
      }
      const cluster = measured([...counts].map(([key, n]) => traffic(key, { get: n / seconds })));
      cluster.shards.forEach((shard) => (shard.seconds = seconds));
      const keys = cluster.keys.map((key) => ({ ...key, node: 'a' }));
      const shards = [{ ...cluster.shards[0], total: totalOf(keys) }];
      expect(diagnose(cluster).findings).toEqual([]);
      expect(diagnose({ source: 'standalone', keys, shards }).findings).toEqual([]);
    },
  );
  fc.assert(even, { seed: 1, numRuns: 400 });
});

test('a hash tag means nothing on a standalone server', () => {
  const cluster = measured(many(200, (id) => `{app}:${id}`, { get: 5 }, 'a'));
  const standalone = { ...cluster, source: 'standalone', shards: cluster.shards.slice(0, 1) };
  expect(diagnose(cluster).findings).toHaveLength(1);
  expect(diagnose(standalone).findings).toEqual([]);
});

test('a command that only waited for a CPU is not expensive', () => {
  expect(findings([{ ...traffic('unlucky', { get: 30 }), cpu: 0.3 }], { cpuMs: 10 })).toEqual([]);
});

test('one big reply is not a big key', () => {
  expect(findings([{ ...traffic('backup', { get: 1 }), bytesPerSecond: 1e8 }])).toEqual([]);
});

test('headroom is that of the hottest node, by CPU or by the cap', () => {
  const keys = [traffic('x', { get: 90 }, 'a'), traffic('y', { get: 10 }, 'b')];
  expect(diagnose(measured(keys), { cap: 100 }).headroom).toBeCloseTo(0.1);
  expect(diagnose(measured(keys, { cpuMs: 750, keyMisses: 100, evictions: 2 }))).toMatchObject({
    headroom: 0.25,
    hitRatio: 0.75,
    evictionsPerSecond: 6,
  });
});

test.each(['session:SECRET', 'cart:{SECRET}:#', 'SECRET', '{SECRET}:#', 'product:SECRET'])(
  'every mention of %s goes through the show function',
  (name) => {
    const keys = many(name.includes('#') ? 50 : 1, (id) => name.replace('#', id), { get: 500 });
    const { key } = Object.assign(keys[0], { size: 2e6 });
    const extra = {
      slowKeys: [{ key, command: 'get', ms: 20 }],
      serverKeys: [{ key, cpuMs: 9 }],
    };
    const told = (show) => JSON.stringify(diagnose(measured(keys, {}, extra), { show }));
    expect(told(undefined)).toContain('SECRET');
    expect(told(() => 'hidden')).not.toContain('SECRET');
  },
);
