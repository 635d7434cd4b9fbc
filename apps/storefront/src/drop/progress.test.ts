import fc from 'fast-check';
import { progressOf, spreadMs } from './progress';

const open = {
  id: 1,
  state: 'open',
  available: 10,
  waiting: 50,
  admitted: 20,
  epoch: 7,
};
const scheduled = { ...open, state: 'scheduled', admitted: 0 };
const soldOut = { ...open, state: 'sold-out', available: 0 };

const answered = (state, more) => ({ state, askedAtMs: 0, askedDuring: open, ...more });
const early = answered('waiting', { askedDuring: scheduled, retryAfterMs: 10_000 });
const waiting = answered('waiting', { ticket: 30 });
const admitted = answered('admitted', { expiresInMs: 60_000 });

const progress = (drop, answer, more) =>
  progressOf({ drop, answer, unitsLeft: 2, nowMs: 1000, ...more });

test.each([
  ['the stream is opening', 'loading', undefined, 'loading', undefined],
  ['the page has loaded', open, undefined, 'loading', 'GET'],
  ['it has loaded without a stream', 'unknown', undefined, 'unknown', 'GET'],
  [
    'the account has not joined',
    { ...open, epoch: 8 },
    answered('not-in-line'),
    'not-in-line',
    undefined,
  ],
  ['it has joined early', scheduled, early, 'before-draw', undefined],
  ['the drop opens', open, early, 'finding-place', 'GET spread'],
  ['it has a ticket', { ...open, admitted: 29 }, waiting, 'waiting', undefined],
  ['its ticket is reached', { ...open, admitted: 30 }, waiting, 'finding-place', 'GET'],
  [
    'the line empties before that',
    { ...open, admitted: 28, waiting: 0 },
    waiting,
    'finding-place',
    'GET',
  ],
  ['the figures do not count it yet', { ...open, waiting: 0 }, waiting, 'waiting', undefined],
  ['the stream breaks', 'unknown', waiting, 'unknown', undefined],
  ['the stream breaks in its turn', 'unknown', admitted, 'turn', undefined],
  [
    'the stream comes after the reply',
    open,
    { ...waiting, askedDuring: undefined },
    'finding-place',
    'GET spread',
  ],
  ['the epoch is unknown', { ...open, epoch: 0 }, waiting, 'waiting', undefined],
  ['Redis loses the line', { ...open, epoch: 8 }, waiting, 'finding-place', 'POST spread'],
  [
    'Redis loses it before the opening',
    { ...scheduled, epoch: 8 },
    early,
    'finding-place',
    'POST spread',
  ],
  ['Redis loses its turn', { ...open, epoch: 8 }, admitted, 'finding-place', 'POST spread'],
  ['the drop is set up again', { ...open, id: 2 }, waiting, 'finding-place', 'POST spread'],
  ['its turn has expired', { ...open, epoch: 8 }, answered('expired'), 'expired', undefined],
  ['the stock is gone', soldOut, waiting, 'sold-out', undefined],
  ['the stock is gone in its turn', soldOut, admitted, 'sold-out', undefined],
  ['stock comes back after a reload', open, answered('sold-out'), 'finding-place', 'GET spread'],
])('when %s', (_, drop, answer, name, expected) => {
  const { stage, question } = progress(drop, answer);
  const asks = question && `${question.method}${question.isShared ? ' spread' : ''}`;
  expect([stage.name, asks]).toEqual([name, expected]);
});

test('a turn counts down, and offers no more than the limit and the stock', () => {
  expect(progress(open, admitted).stage).toEqual({ name: 'turn', leftMs: 59_000, maxQuantity: 2 });
  expect(progress({ ...open, available: 1 }, admitted).stage.maxQuantity).toBe(1);
  expect(progress(open, admitted, { unitsLeft: 1 }).stage.maxQuantity).toBe(1);
  expect(progress(soldOut, admitted, { unitsLeft: 0 }).stage.name).toBe('limit-reached');
  expect(progress(open, admitted, { nowMs: 60_000 })).toEqual({ stage: { name: 'expired' } });
});

test('a reply without a ticket is asked for again when the shop says', () => {
  expect(progress(open, { ...early, askedDuring: open }).question.notBeforeMs).toBe(10_000);
  expect(progress(open, early).question.notBeforeMs).toBe(500);
});

test('a page with a ticket asks nothing until it is reached, however long that takes', () => {
  const figures = { admitted: fc.nat(1000), ahead: fc.nat(1000), nowMs: fc.nat() };
  const property = fc.property(fc.record(figures), ({ admitted, ahead, nowMs }) => {
    const answer = { ...waiting, ticket: admitted + ahead + 1 };
    expect(progress({ ...open, admitted, waiting: ahead + 1 }, answer, { nowMs })).toEqual({
      stage: { name: 'waiting', position: ahead + 1 },
    });
  });
  fc.assert(property, { seed: 1 });
});

test('a crowd spreads its questions over 1 ms per account, and 20 s at most', () => {
  expect([0, 3000, 1_000_000].map(spreadMs)).toEqual([0, 3000, 20_000]);
});
