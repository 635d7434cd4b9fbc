import { describeDiagnosis, situationOf } from './findings';

const hot = { name: 'cache-3' };
const cache = {
  cluster: 'cache',
  findings: [],
  shards: [{ node: 'cache-3', perSecond: 40 }],
  keys: [{ key: 'product:42', node: 'cache-3', perSecond: 35 }],
};
const words = (clusters, shard, unmeasured = []) =>
  describeDiagnosis({ clusters, unmeasured }, shard).map(({ lead, text }) =>
    [lead, text].join(' ').trim(),
  );

test('under an overloaded shard, the diagnosis never says that no key stands out', () => {
  expect(words([cache], hot)).toEqual([
    'Busiest key on cache-3: product:42. It gets 35 commands per second, which is 88% of that shard’s load.',
  ]);
  expect(words([{ ...cache, keys: [] }], hot)).toEqual([expect.stringContaining('does not show')]);
  expect(words([cache], undefined)).toEqual([expect.stringContaining('No key stands out')]);
});

test('a cause that was found is told once, and what was not measured is not called healthy', () => {
  const finding = { cause: 'herd', subject: 'k', node: 'cache-3', evidence: 'A.', remedy: 'B.' };
  expect(words([{ ...cache, findings: [finding] }], hot)).toEqual(['Herd: k. A. B.']);
  expect(words([], undefined, ['cache: down'])).toEqual(['Not measured: cache: down']);
});

test('a diagnosis lasts until the crowd, the cap, a switch or the hot shard changes', () => {
  const now = { at: 1, crowd: { endsAt: 9 }, cap: 25, switches: [], clusters: { cache: [] } };
  const situation = situationOf(now, hot);
  expect(situationOf({ ...now, at: 2 }, hot)).toBe(situation);
  expect(situationOf(now, undefined)).not.toBe(situation);
  for (const change of [
    { crowd: { endsAt: 10 } },
    { crowd: null },
    { cap: null },
    { switches: [{ name: 'nearCache', on: true }] },
  ]) {
    expect(situationOf({ ...now, ...change }, hot)).not.toBe(situation);
  }
});
