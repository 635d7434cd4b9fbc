import fc from 'fast-check';
import { headlineColumns, pathOf, sharedScale, withoutSpikes } from './charts';
import { comparisonVerdict, describeChecks, listEntry, reasonsOf, runNames } from './words';

const check = (claim, passed, kind = 'count') => ({ claim, passed, kind });

test('a run that did not pass gives the checks that decided it', () => {
  const checks = [check('fine', true), check('slow', false), check('load', false, 'validity')];
  const reasons = (verdict, checks) => reasonsOf({ verdict, checks }).map(({ claim }) => claim);
  expect(reasons('inconclusive', checks)).toEqual(['load']);
  expect(reasons('failed', checks.slice(0, 2))).toEqual(['slow']);
  expect(reasons('passed', checks.slice(0, 1))).toEqual([]);
  expect(describeChecks({ checks, options: { checks: 'counts' } })).toBe(
    '1 of 3 checks passed. Timing checks were skipped.',
  );
  expect(describeChecks({ checks: [], options: {} })).toBe('Nothing was checked.');
});

test.each([
  ['passed', 'passed', 'good', 'Both runs passed'],
  ['passed', 'inconclusive', 'warn', 'Run B is inconclusive'],
  ['failed', 'inconclusive', 'bad', 'Run A failed, and B is inconclusive'],
])('a comparison of %s and %s', (a, b, tone, text) => {
  expect(comparisonVerdict({ verdict: a }, { verdict: b })).toEqual({ tone, text });
});

test('a label names its run, and two runs never have one name', () => {
  const run = (label) => ({ options: { 'save-as': label } });
  expect(runNames(run('same'), run('same'))).toEqual(['A: same', 'B: same']);
  expect(runNames(run(''), { options: {} })).toEqual(['A', 'B']);
  const listed = { verdict: 'failed', startedAt: '2027-01-02T07:42:37.351Z' };
  expect(listEntry({ ...listed, label: 'before' })).toMatch(/^before · failed · /);
  expect(listEntry(listed)).toMatch(/^failed · /);
});

describe('the first chart', () => {
  const styles = {
    requests: { section: 'Run' },
    p50: { section: 'Latency', bars: 'latency' },
    p99: { section: 'Latency', bars: 'latency' },
    hits: { section: 'Cache', unit: '%' },
    unused: { section: 'Cache', bars: 'unused' },
  };
  const variants = [
    { metrics: { requests: 900, p50: 2, p99: { a: 40, b: 70 }, hits: 0.5, unused: null } },
    { metrics: { requests: 900, p50: null, p99: { a: 5 }, hits: 0.25, unused: null } },
  ];
  const scales = (headline) =>
    headlineColumns({ styles, variants, headline }).map(({ metric, scale }) => [metric, scale]);

  test('has the measured metrics that the lab names, and a share is out of 100%', () => {
    expect(scales(['hits', 'unused', 'p50', 'removed'])).toEqual([
      ['hits', 1],
      ['p50', 2],
    ]);
  });

  test.each([[undefined], [['unused']]])('has those with bars, if the lab names %j', (headline) => {
    expect(scales(headline)).toEqual([
      ['p50', 70],
      ['p99', 70],
    ]);
  });
});

test('a line breaks where nothing was measured, and no value means no chart', () => {
  expect(pathOf([1, 2, 3, 4], [0, 10, null, 5], { seconds: 4, top: 10 })).toBe(
    'M0.0 100.0H25.0V0.0H50.0M75.0 50.0H100.0',
  );
  expect(sharedScale([{ seconds: [1, 2] }], () => [[null, null]])).toBeNull();
  expect(sharedScale([], () => [])).toBeNull();
});

test('every line fits the shared scale, and the highest fills half of it', () => {
  const line = fc.array(fc.double({ min: 0, max: 1e7, noNaN: true }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), (lines) => {
      const timelines = lines.map((values) => ({ values, seconds: values.map((_, n) => n + 0.5) }));
      const { top, seconds } = sharedScale(timelines, ({ values }) => [values]);
      const peak = Math.max(...lines.flat());
      expect(top).toBeGreaterThanOrEqual(peak);
      expect(top).toBeLessThanOrEqual(Math.max(1, 2 * peak));
      expect(seconds).toBe(Math.max(...lines.map(({ length }) => length)));
    }),
    { seed: 1 },
  );
});

test('a short spike does not set the scale, but a lasting load or the only load does', () => {
  expect(withoutSpikes([200, 12_000, null, 210, 30, 25])).toEqual([210, 200, 30, 25]);
  expect(withoutSpikes([900, 900, 900, 900, 5])).toEqual([900, 900, 900, 900, 5]);
  expect(withoutSpikes([0, 900, 0, 0, 0])).toEqual([900, 0, 0, 0, 0]);
  expect(pathOf([1], [12_000], { seconds: 1, top: 400 })).toBe('M0.0 0.0H100.0');
});
