import { advanceGuide, NOT_STARTED } from './guide-progress.js';

test('steps stay done after the crowd has left, until the cap is removed', () => {
  const sent = advanceGuide(NOT_STARTED, { cap: 120, crowd: {}, hotKeys: null });
  expect(sent).toEqual({ crowdSent: true, keyFound: false });
  const found = advanceGuide(sent, { cap: 120, crowd: {}, hotKeys: { keys: [{ hot: true }] } });
  expect(found).toEqual({ crowdSent: true, keyFound: true });
  expect(advanceGuide(found, { cap: 120, crowd: null, hotKeys: null })).toEqual(found);
  expect(advanceGuide(found, { cap: null, crowd: null, hotKeys: null })).toEqual(NOT_STARTED);
});
