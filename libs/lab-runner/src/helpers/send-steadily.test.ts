import { sendSteadily } from './send-steadily.js';

test('a load that falls a second behind is reported, and its delay counts as latency', async () => {
  const context = { signal: new AbortController().signal, shortfalls: [] };
  const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  const result = await sendSteadily(context, 1000, 0.003, async (index) => index === 0 && stall());
  expect(result).toMatchObject({ sent: 3, failed: 0 });
  expect(result.p50Ms).toBeGreaterThan(1000);
  expect(context.shortfalls).toEqual(['2 calls started over a second late']);
});

test('a sender that cannot keep up still sees its release', async () => {
  const release = new AbortController();
  const context = {
    signal: new AbortController().signal,
    released: release.signal,
    shortfalls: [],
  };
  const { sent } = await sendSteadily(context, 1_000_000, 0, async (index) => {
    if (index === 0) setImmediate(() => release.abort());
    // Each call blocks for longer than the time between two calls.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    if (index === 200) release.abort();
  });
  expect(sent).toBeLessThan(200);
});
