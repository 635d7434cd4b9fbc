import fc from 'fast-check';
import { describeShard, summarize } from './summary';

/** A null rate is a shard that does not answer, and undefined is one that has no rate yet. */
const shard = (commandsPerSecond, index = 0) => ({
  name: `cache-${index + 1}`,
  role: 'primary',
  answers: commandsPerSecond !== null,
  load: typeof commandsPerSecond === 'number' ? { commandsPerSecond, cpu: 0.1 } : null,
});
const summary = (rates, facts) =>
  summarize({
    cap: null,
    reads: { byTier: {}, failedPerSecond: 0 },
    services: [{ service: 'gateway', answers: true }],
    switches: [{ name: 'productCache', on: true }],
    clusters: { cache: rates.map(shard) },
    ...facts,
  });

test.each([
  [[0, 1, 0], 150, 'Too little traffic to judge'],
  [[25, 200, 25], 150, 'cache-2 is overloaded'],
  [[25, 25, 200], null, 'cache-3 is hot'],
  [[200, 210, 190], 150, 'The whole cache is overloaded'],
  [[400, 390, 10], 150, 'cache-1 is overloaded'],
  [[22, 31, 25], 150, 'The load is even'],
  [[1, 0, 9], null, 'Too little traffic to judge'],
  [[1, 0, 9], 5, 'cache-3 is overloaded'],
  [[8, 1, 34], null, 'Too little traffic to judge'],
  [[100, 100, 1], null, 'The load is uneven'],
  [[250], null, 'All slots are on cache-1'],
  [[0], null, 'All slots are on cache-1'],
  [[250], 100, 'cache-1 is overloaded'],
  [[undefined, 25, 25], null, 'Measuring the load'],
  [[null, 25, 25], null, 'cache-1 does not answer'],
  [[], null, 'The cache does not answer'],
])('shards at %j under a cap of %s: %s', (rates, cap, expected) => {
  expect(summary(rates, { cap }).headline).toBe(expected);
});

const gateways = (...answers) => answers.map((each) => ({ service: 'gateway', answers: each }));

test.each([
  ['Reads are failing', { reads: { byTier: { nearCache: 5 }, failedPerSecond: 200 } }],
  ['The product cache is off', { switches: [{ name: 'productCache', on: false }] }],
  ['The gateway does not answer', { services: gateways(false), reads: null }],
  ['Gateways that do not answer: 1 of 2', { services: gateways(true, false) }],
])('neither idle nor equal shards hide this: %s', (expected, facts) => {
  expect(summary([0, 0, 0], facts).headline).toBe(expected);
  expect(summary([30, 30, 30], facts).headline).toBe(expected);
});

test('a good headline means that all shards are measured, below the cap, and alike', () => {
  const shards = fc.array(fc.option(fc.nat(120), { nil: undefined }), { maxLength: 4 });
  fc.assert(
    fc.property(shards, fc.option(fc.integer({ min: 5, max: 200 })), (rates, cap) => {
      const { tone, headline, detail } = summary(rates, { cap });
      expect(headline + detail).not.toMatch(/NaN|undefined/);
      if (tone !== 'good') return;
      expect(rates.length).toBeGreaterThan(1);
      expect(Math.max(...rates)).toBeLessThanOrEqual(Math.min(cap ?? 1e9, 3 * Math.min(...rates)));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  [237, 100, 'demand: 237% of cap'],
  [80, 100, '80% of cap'],
  [80, null, 'CPU 10%'],
  [undefined, 100, 'measuring'],
  [null, 100, 'no answer'],
])('a shard at %s under a cap of %s: %s', (rate, cap, expected) => {
  expect(describeShard(shard(rate), cap)).toBe(expected);
});
