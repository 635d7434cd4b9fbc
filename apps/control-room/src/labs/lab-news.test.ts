import { newsOf } from './lab-news';

test.each([
  [{ outcome: 'passed' }, 'The lab Lock passed.', true],
  [{ outcome: 'failed' }, 'The lab Lock failed a check.', true],
  [{ outcome: 'stopped' }, 'The lab Lock was stopped, and has no result.', undefined],
  [{ outcome: 'ended-early', cause: 'No k6' }, 'The lab Lock has no result. No k6', undefined],
])('%j is announced', (end, text, hasReport) => {
  const news = newsOf({ lab: null, endedLab: { lab: 'lock', ...end } });
  expect([news.text, news.hasReport]).toEqual([text, hasReport]);
});

test('a lab that disappears without an end was lost in a restart', () => {
  expect(newsOf({ lab: null, endedLab: null }, 'lock').text).toContain('Control restarted');
  expect(newsOf({ lab: 'lock', endedLab: null }, 'lock')).toBeUndefined();
  expect(newsOf({ lab: null, endedLab: null })).toBeUndefined();
});
