import { planReturn } from './plan-return.js';

const promoted = { id: 'replica-of-a', slots: [[0, 9]] };
const spare = { id: 'spare', slots: [[10, 12]] };

test('a slot returns to its shard even after a failover, and is not moved if it is there', () => {
  const earlier = [{ nodeIds: ['a', 'replica-of-a'], slots: [9, 10] }];
  expect(planReturn([promoted, spare], earlier)).toEqual({
    moves: [{ from: spare, to: promoted, slots: [10] }],
    stranded: [],
  });
});

test('slots whose shard is not there are reported', () => {
  const earlier = [{ nodeIds: ['removed'], slots: [11] }];
  expect(planReturn([promoted, spare], earlier)).toEqual({ moves: [], stranded: earlier });
});
