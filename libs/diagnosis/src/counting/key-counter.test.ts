import fc from 'fast-check';
import { KeyCounter } from './key-counter.js';

function add(counter: KeyCounter, key: string): number {
  const line = Buffer.from(`<${key}>`);
  return counter.add(line, 1, line.length - 1);
}

const keys = fc.array(
  fc.oneof(fc.constantFrom('a', 'product:1', ''), fc.string({ unit: 'binary', maxLength: 6 })),
  { maxLength: 400, size: 'max' },
);

test('every true count is within the stated bounds, however small the table is', () => {
  const property = fc.property(keys, fc.integer({ min: 2, max: 500 }), (all, maxKeys) => {
    const counter = new KeyCounter({ maxKeys, maxBytes: 60 + 10 * maxKeys });
    const truth = new Map<string, number>();
    for (const key of all) {
      add(counter, key);
      truth.set(key, (truth.get(key) ?? 0) + 1);
    }
    const top = counter.top(maxKeys);
    const counted = new Map(top.map((each) => [each.key.toString(), each]));
    expect(counted.size).toBe(counter.size);
    for (const [key, trueCount] of truth) {
      const { count, maxMissed } = counted.get(key) ?? { count: 0, maxMissed: counter.maxError };
      if (trueCount < count || trueCount > count + maxMissed) throw new Error(`Wrong: ${key}`);
    }
    expect(counter.top(3)).toEqual(top.slice(0, 3));
    expect(top.map(({ id }) => counter.nameOf(id))).toEqual([...counted.keys()]);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('keys that are counted in batches get the same counts and ids as one by one', () => {
  const property = fc.property(keys, fc.integer({ min: 2, max: 500 }), (all, maxKeys) => {
    const [single, batched] = [
      new KeyCounter({ maxKeys, maxBytes: 4000 }),
      new KeyCounter({ maxKeys, maxBytes: 4000 }),
    ];
    const ids: number[] = [];
    for (const key of all.map((text) => Buffer.from(text))) {
      while (!batched.enqueue(key, 0, key.length)) ids.push(...batched.flush());
    }
    ids.push(...batched.flush());
    expect(ids).toEqual(all.map((key) => single.at(add(single, key)).id));
    expect(batched.top(maxKeys)).toEqual(single.top(maxKeys));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a busy key stays exact among many more keys than fit, and the error stays small', () => {
  const counter = new KeyCounter({ maxKeys: 1000 });
  for (let index = 0; index < 50_000; index++) add(counter, index % 10 ? `key:${index}` : 'hot');
  expect(counter.top(1)).toMatchObject([{ key: Buffer.from('hot'), count: 5000, maxMissed: 0 }]);
  expect(counter.maxError).toBeGreaterThan(0);
  expect(counter.maxError).toBeLessThanOrEqual(50_000 / 500);
});

test('a rare key with much of a sum is not dropped', () => {
  const counter = new KeyCounter({ sums: 2, maxKeys: 100 });
  counter.addToSum(add(counter, 'big'), 1, 1_000_000);
  for (let index = 0; index < 5000; index++) counter.addToSum(add(counter, `key:${index}`), 1, 10);
  expect(counter.top(1, 1)).toMatchObject([{ key: Buffer.from('big'), sums: [0, 1_000_000] }]);
  expect([...counter.sumTotals]).toEqual([0, 1_050_000]);
});
