import fc from 'fast-check';
import { count, duration, money, parseCount, parseMoney } from './format';

test('a price or a count reads back as it is shown', () => {
  fc.assert(
    fc.property(fc.nat(1_000_000_000), (number) => {
      expect(parseMoney(money(number))).toBe(number);
      expect(parseCount(count(number))).toBe(number);
    }),
    { seed: 1 },
  );
});

test.each([
  [' 12 ', 1200],
  ['12.5', 1250],
  ['$ 19.99', 1999],
  ['.07', 7],
  ['0', 0],
])('%j is %d cents', (typed, cents) => {
  expect(parseMoney(typed)).toBe(cents);
});

test.each(['', '$', '.', '12,50', '1.999', '-1', '1e3', 'free'])('%j is refused', (typed) => {
  expect(parseMoney(typed)).toBeUndefined();
  expect(parseCount(typed)).toBeUndefined();
});

test.each([
  [0, '0:00'],
  [67, '1:07'],
  [600, '10:00'],
  [3723, '1:02:03'],
  [36_000, '10:00:00'],
  [86_405, '1 day 0:00:05'],
])('%i seconds are shown as %s', (seconds, text) => expect(duration(seconds)).toBe(text));
