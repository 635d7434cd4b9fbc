import { Turnstile } from './turnstile.js';

beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick', 'queueMicrotask'] }));
afterEach(() => jest.useRealTimers());

const within = (ms) => {
  const at = performance.now() + ms;
  return {
    get leftMs() {
      return at - performance.now();
    },
  };
};
const takes = (ms) => () => new Promise((done) => setTimeout(done, ms, 'served'));

test('at three times what it can serve, it serves all it can in time and refuses the rest at once', async () => {
  const turnstile = new Turnstile(2, 'busy');
  const outcomes = [];
  for (let arrival = 0; arrival < 3000; arrival++) {
    const arrivedAt = performance.now();
    void turnstile.pass(within(1800), takes(60)).then((outcome) => {
      outcomes.push({ outcome, ms: performance.now() - arrivedAt });
    });
    await jest.advanceTimersByTimeAsync(10);
  }
  await jest.runAllTimersAsync();

  const served = outcomes.filter(({ outcome }) => outcome === 'served');
  expect(served.length).toBeGreaterThanOrEqual(1000);
  expect(Math.max(...served.map(({ ms }) => ms))).toBeLessThan(1800);
  expect(outcomes.filter(({ ms }) => ms === 0).length).toBeGreaterThan(1800);
});

test('work whose caller has given up while it waited is not done', async () => {
  const turnstile = new Turnstile(1, 'busy');
  const work = jest.fn();
  const outcomes = [turnstile.pass(within(5000), takes(3000)), turnstile.pass(within(1000), work)];
  await jest.runAllTimersAsync();
  expect(await Promise.all(outcomes)).toEqual(['served', 'busy']);
  expect(work).not.toHaveBeenCalled();
});
