import { stepsDone } from './guide-steps';

test.each([
  ['a new shop', { cap: null, nearCache: true, sent: false }, [false, false, false, false]],
  ['the scene', { cap: 120, nearCache: false, sent: false }, [true, false, false, false]],
  ['a crowd', { cap: 120, nearCache: false, sent: true }, [true, true, true, false]],
  ['the fix', { cap: 120, nearCache: true, sent: true }, [true, true, true, true]],
  ['a lab', { cap: 120, nearCache: false, sent: false, lab: 'x' }, [false, false, false, false]],
])('the ticks after %s, with no crowd running', (_name, { nearCache, sent, ...facts }, ticks) => {
  const switches = [{ name: 'nearCache', on: nearCache }];
  const guide = { crowdSent: sent, keyFound: sent };
  expect(stepsDone({ ...facts, crowd: null, switches, guide })).toEqual(ticks);
});
