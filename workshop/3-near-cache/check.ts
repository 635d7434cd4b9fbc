import { setTimeout as sleep } from 'node:timers/promises';
import { NearCache } from '@doorbuster/redis-patterns';
import { connect } from '../redis.js';

const KEY = 'celebrity';
let redis, cache, gets;

beforeEach(async () => {
  redis = await connect();
  await redis.set(KEY, 'old price');
  cache = new NearCache(600_000);
  gets = 0;
});

async function fromRedis() {
  gets++;
  return { value: await redis.get(KEY), version: 1, from: 'redis' };
}

const read = async (load = fromRedis) => (await cache.read(KEY, load)).value;

async function changePrice() {
  await redis.set(KEY, 'new price');
  cache.invalidate(KEY);
}

test('a change shows as soon as it is announced', async () => {
  expect(await read()).toBe('old price');
  await changePrice();
  expect(await read()).toBe('new price');
});

test('100 readers, one after the other, cost Redis one GET', async () => {
  for (let reader = 0; reader < 100; reader++) expect(await read()).toBe('old price');
  expect(gets).toBe(1);
});

test('so do 1,000 who come at once', async () => {
  const prices = await Promise.all(Array.from({ length: 1000 }, () => read()));
  expect(new Set(prices)).toEqual(new Set(['old price']));
  expect(gets).toBe(1);
});

test('a change shows even if it is announced while the old price is on its way', async () => {
  await read(async () => {
    const old = await fromRedis();
    await changePrice();
    return old;
  });
  expect(await read()).toBe('new price');
});

test('a change whose announcement is lost shows after maxAgeMs', async () => {
  cache = new NearCache(20);
  await read();
  await redis.set(KEY, 'new price');
  await sleep(50);
  expect(await read()).toBe('new price');
});

test('a load that failed is not kept', async () => {
  await expect(read(() => Promise.reject(new Error('Timed out')))).rejects.toThrow('Timed out');
  expect(await read()).toBe('old price');
});
