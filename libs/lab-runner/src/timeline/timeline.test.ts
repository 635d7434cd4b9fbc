import { eventually } from '@doorbuster/testing';
import { MAX_SAMPLES, Recorder } from './recorder.js';
import { parseRequestCounters } from './sample.js';
import { timelineOf } from './timeline.js';

const sample = (atMs, commands, gateway) => ({
  atMs,
  shards: commands === undefined ? {} : { 'cache-1': { atMs, commands } },
  gateways: gateway ? { one: { atMs, failed: 0, ...gateway } } : {},
});

test('a step has the rate and the mean latency between its two samples', () => {
  const samples = [
    sample(1000, 50, { answered: 10, answeredMs: 900 }),
    sample(1500, 150, { answered: 20, answeredMs: 930 }),
    sample(3500, 250, { answered: 20, answeredMs: 930, failed: 4 }),
  ];
  expect(timelineOf('cache', samples)).toEqual({
    cluster: 'cache',
    seconds: [0.5, 2.5],
    commandsPerSecond: { 'cache-1': [200, 50] },
    meanLatencyMs: [3, null],
    failedRequests: [0, 4],
  });
  expect(timelineOf('cache', samples.slice(1))).toBeUndefined();
});

test('a node that does not answer, or that restarted, leaves a gap and not a zero', () => {
  const samples = [100, 200, undefined, 400, 500, 7, 17].map((n, at) => sample(at * 1000, n));
  expect(timelineOf('cache', samples)).toMatchObject({
    commandsPerSecond: { 'cache-1': [100, null, null, 100, null, 10] },
    failedRequests: Array(6).fill(null),
  });
});

test('two answers of a node in quick succession make no spike', () => {
  const samples = [0, 99, 200, 300].map((commands, step) => sample(step * 500, commands));
  samples[1].shards['cache-1'].atMs = 990;
  expect(timelineOf('cache', samples).commandsPerSecond).toEqual({ 'cache-1': [100, null, 200] });
});

test('errors, admin calls and streams are no part of the latency', () => {
  const lines = [
    ['GET /api/products/:id', 200, 0.5, 10],
    ['POST /api/orders', 409, 0.25, 5],
    ['POST /api/orders', 503, 9, 3],
    ['GET /api/products/:id', 429, 9, 1],
    ['POST /api/admin/shoppers', 201, 9, 1],
    ['GET /api/events', 200, 9, 1],
  ].flatMap(([route, status, sum, count]) => [
    `gateway_request_seconds_sum{route="${route}",status="${status}"} ${sum}`,
    `gateway_request_seconds_count{route="${route}",status="${status}"} ${count}`,
  ]);
  expect(parseRequestCounters(lines.join('\n'))).toEqual({
    answered: 15,
    answeredMs: 750,
    failed: 4,
  });
});

describe('the recorder', () => {
  let taken;
  const recorder = new Recorder(async () => sample(performance.now(), taken++), 1);
  const untilTaken = (count) => eventually(() => expect(taken).toBeGreaterThan(count));
  beforeEach(() => (taken = 0));

  test('keeps a long variant within its limit', async () => {
    const { timeline } = await recorder.during(async () => {
      recorder.start('state');
      recorder.start('cache');
      await untilTaken(2 * MAX_SAMPLES);
    });
    expect(timeline.cluster).toBe('state');
    expect(timeline.seconds.length).toBeLessThan(MAX_SAMPLES);
  });

  test('ends with the last measurement', async () => {
    let measured;
    const { timeline } = await recorder.during(async () => {
      recorder.start('cache');
      await untilTaken(3);
      recorder.measurementEnded();
      await untilTaken((measured = taken) + 3);
    });
    expect(timeline.seconds.length).toBeLessThan(measured);
  });

  test('records nothing outside a variant, or in one that measures nothing', async () => {
    recorder.start('cache');
    expect(await recorder.during(async () => 'figures')).toEqual({ metrics: 'figures' });
    expect(taken).toBe(0);
  });
});
