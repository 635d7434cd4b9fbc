import { SlidingWindowLimiter } from '@doorbuster/redis-patterns';
import { connect, interruptedAfter } from '../redis.js';

const quota = { limit: 3, windowMs: 600_000 };

test('requests that come one by one are admitted up to the limit', async () => {
  const redis = await connect();
  const limiter = new SlidingWindowLimiter(redis);
  await redis.zadd('limit:calm', 1, 'a request from long ago');
  const allowed = [];
  while (allowed.length < 5) allowed.push((await limiter.take('limit:calm', quota)).allowed);
  expect(allowed).toEqual([true, true, true, false, false]);
});

test('so are 50 that come at once', async () => {
  const redis = await connect();
  // A limiter each, as in 50 processes.
  const verdicts = await Promise.all(
    Array.from({ length: 50 }, () => new SlidingWindowLimiter(redis).take('limit:burst', quota)),
  );
  expect(verdicts.filter(({ allowed }) => allowed).length).toBe(3);
});

test('wherever a process dies, it leaves no key without an expiry', async () => {
  const redis = await connect();
  const leftForEver = [];
  for (const count of [1, 2, 3, 4, 5]) {
    const key = `limit:died-after-${count}-commands`;
    const dying = await interruptedAfter(count, () => Promise.reject(new Error('kill -9')));
    await new SlidingWindowLimiter(dying).take(key, quota).catch(() => undefined);
    if ((await redis.pttl(key)) === -1) leftForEver.push(key);
  }
  expect(leftForEver).toEqual([]);
});
