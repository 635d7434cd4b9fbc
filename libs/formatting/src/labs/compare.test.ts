import { compareRuns } from './compare.js';

/** With one round, it is as runs were saved before they had rounds, labels or `--set`. */
function run(times, more = {}, names = ['only']) {
  const rounds = times.length > 1 ? times.map((ms) => ({ ms })) : undefined;
  const metrics = { ms: times[times.length >> 1] };
  const result = {
    ...{ lab: 'celebrity', commit: 'abc', scene: { Load: '250 reads/s' }, options: { rate: 250 } },
    settings: { hotKeyRate: '20' },
    styles: { ms: { section: 'Latency', label: 'p99' } },
    variants: names.map((name) => ({ name, metrics, rounds })),
    ...more,
  };
  return { name: 'run', result };
}

test.each([
  [[1, 2, 3], [4, 5, 6], 'beyond the spread'],
  [[4, 5, 6], [1, 2, 3], 'beyond the spread'],
  [[1, 2, 40], [30, 50, 60], 'within the spread'],
  [[1, 2, 3], [3, 5, 6], 'within the spread'],
  [[1, 2, 3], [2], 'within the spread'],
  [[1, 2], [50, 60, 70], 'too few rounds'],
  [[1], [100], 'too few rounds'],
  [[0, 0, 0], [0], 'none'],
  [[null], [5], null],
])('%j against %j: %s', (a, b, difference) => {
  expect(compareRuns(run(a), run(b)).variants[0].figures).toMatchObject([{ difference }]);
});

test('it names the options and settings that differ, and no others', () => {
  const options = { rate: 300, repeat: 1, set: { hotKeyRate: '90' }, 'save-as': 'after' };
  expect(compareRuns(run([1]), run([1], { options })).conditions).toEqual([
    { name: '--rate', values: ['250', '300'] },
    { name: 'hotKeyRate', values: ['20', '90 (--set)'] },
  ]);
});

test('variants are paired by name, unless each run has one', () => {
  const pairs = (a, b) =>
    compareRuns(run([1], {}, a), run([1], {}, b)).variants.map(({ names }) => names.join());
  expect(pairs(['x', 'y'], ['y', 'z', 'x'])).toEqual(['x,x', 'y,y']);
  expect(pairs(['x'], ['y'])).toEqual(['x,y']);
  expect(() => pairs(['x', 'y'], ['z'])).toThrow('lab compare run:x run:z');
  const other = run([1], { lab: 'lock', styles: {} });
  expect(() => compareRuns(run([1]), other)).toThrow('measure different things');
});
