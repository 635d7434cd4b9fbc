import { describePutBack, describeRebalance } from './outcomes.js';

const shard = (name, ...slots) => ({ name, slots, role: slots.length ? 'primary' : 'spare' });
const TWO_SHARDS = [shard('cache-1', [0, 8000]), shard('cache-2', [8001, 16_382])];
const NO_MOVES = { moves: [], keys: 0 };

test.each([
  [['a'], [], 'Everything put back'],
  [['a'], ['b'], 'Not everything was put back'],
  [[], ['b'], 'Not everything was put back'],
  [[], [], 'The control room has no change to put back'],
])('done %j and not done %j: %s', (done, notDone, message) => {
  expect(describePutBack({ done, notDone }).message).toBe(message);
});

test('with all slots on one node, a rebalance says why it moved nothing', () => {
  expect(describeRebalance(NO_MOVES, [shard('cache-1', [0, 16_383]), shard('cache-2')])).toEqual({
    message: 'No slot was moved',
    notDone: [expect.stringMatching(/^cache-1 has no shard to share .* First move a few slots/)],
  });
  expect(describeRebalance(NO_MOVES, TWO_SHARDS)).toEqual({
    message: 'The shards already have equal numbers of slots',
    notDone: [],
  });
});

test('a partial rebalance names what it left', () => {
  const moves = [{ slots: [1, 2] }];
  const result = { moves, keys: 5, shards: [], unsplittable: { key: 'product:42' } };
  expect(describeRebalance(result, [...TWO_SHARDS, shard('cache-4', [16_383, 16_383])])).toEqual({
    message: 'Slots moved: 2. Keys moved: 5',
    notDone: [
      expect.stringContaining('cache-4 was left out'),
      expect.stringContaining('product:42'),
    ],
  });
});
