// Redis 7.0 has neither command, so these replies have the format of Redis 8.8. examine.test.ts
// uses the real commands when it runs on a newer server.
import { ReplyError } from 'ioredis';
import { startKeyCounts, startSlotCounts } from './server-counts.js';

const slot = (number, usec, bytes) => [
  number,
  ['key-count', 1, 'cpu-usec', usec, 'network-bytes-in', bytes, 'network-bytes-out', bytes],
];
const tracked = [
  ...['tracking-active', 0, 'selected-slots', [[0, 16383]]],
  ...['all-commands-all-slots-us', 20_000, 'net-bytes-all-commands-all-slots', 2000],
  ...['collection-duration-ms', 500],
  ...['by-cpu-time-us', ['hot', 9000, 'costly', 2000], 'by-net-bytes', ['hot', 1800]],
];

/** Returns each command's replies in order, and refuses any other command. */
function serverWith(replies) {
  const call = jest.fn(async (...words) => {
    const left = replies[words.slice(0, words[0] === 'CLUSTER' ? 3 : 2).at(-1)];
    if (!left?.length) throw new ReplyError('ERR refused');
    return left.shift();
  });
  return { call, callBuffer: call };
}

test.each([[[tracked]], [tracked]])('keys are counted, and no session is left', async (reply) => {
  const server = serverWith({ START: ['OK'], STOP: ['OK'], GET: [null, reply], RESET: ['OK'] });
  const end = await startKeyCounts(server, 5);
  expect(await end()).toEqual({
    cpuMs: new Map(Object.entries({ hot: 9, costly: 2 })),
    bytes: new Map([['hot', 1800]]),
    ...{ totalCpuMs: 20, totalBytes: 2000, seconds: 0.5 },
  });
  expect(server.call).toHaveBeenLastCalledWith('HOTKEYS', 'RESET');
});

test('slots are counted over the measured period only', async () => {
  const server = serverWith({
    ORDERBY: [[slot(1, 9e9, 0)]],
    SLOTSRANGE: [
      [slot(1, 9e9, 500), slot(2, 1000, 10)],
      [slot(1, 9e9, 500), slot(2, 4000, 60)],
    ],
  });
  const end = await startSlotCounts(server);
  expect(await end()).toEqual([{ slot: 2, cpuMs: 3, bytes: 100 }]);
});

test("somebody else's HOTKEYS is neither stopped nor erased", async () => {
  const server = serverWith({ GET: [[tracked]] });
  await expect(startKeyCounts(server, 5)).rejects.toThrow("somebody else's");
  expect(server.call.mock.calls).toEqual([['HOTKEYS', 'GET']]);
});

test.each([[[]], [[['key', 'hot', 'db', 0, 'qps', 9]]]])(
  "Valkey's HOTKEYS is neither started nor reset",
  async (reply) => {
    const server = serverWith({ GET: [reply] });
    expect(await startKeyCounts(server, 5)).toBeNull();
    expect(server.call.mock.calls).toEqual([['HOTKEYS', 'GET']]);
  },
);
