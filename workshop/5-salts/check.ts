import { spreadTags } from '@doorbuster/redis-patterns';
import { connect } from '../redis.js';

test('there are as many tags as were asked for, and always the same ones', () => {
  expect(new Set(spreadTags(16)).size).toBe(16);
  expect(spreadTags(16)).toEqual(spreadTags(16));
});

test.each([3, 6, 12])('a counter in %i parts loads the three shards equally', async (parts) => {
  const redis = await connect();
  for (const tag of spreadTags(parts)) await redis.incr(`views-in-${parts}:${tag}`);
  const partsOn = async (shard) => (await shard.keys(`views-in-${parts}:*`)).length;
  const partsOnEachShard = await Promise.all(redis.nodes('master').map(partsOn));
  expect(partsOnEachShard).toEqual([parts / 3, parts / 3, parts / 3]);
});
