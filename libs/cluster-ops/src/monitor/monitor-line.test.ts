import fc from 'fast-check';
import { escapeWord, unescapeWord } from './escapes.js';
import { MonitorLine, unixSecondsAt } from './monitor-line.js';

const line = new MonitorLine();
function read(text) {
  const bytes = Buffer.from(`before\n${text} "after"`, 'latin1');
  return line.read(bytes, 7, 7 + text.length);
}
const keysOf = (words) =>
  read(`1.000000 [0 lua] ${words.replace(/\S+/g, '"$&"')}`) && line.keys.map((n) => line.word(n));

test.each([
  ['1735689600.250000 [0 10.0.0.7:51234]', 0],
  ['+1735689600.250000 [12 [2001:db8::1]:51234]', 12],
  ['1735689600.250000 [3 lua]', 3],
  ['1735689600.250000 [0 unix:/run/my redis.sock]', 0],
])('%s has its time and database', (start, database) => {
  expect(read(`${start} "GET" "a"`)).toBe(true);
  expect(line).toMatchObject({ database, keys: [1] });
  expect(unixSecondsAt(line.bytes, 7)).toBe(1735689600.25);
});

test.each(['', 'OK', '1.0', '1.0 [0 lua]', '1.0 [0 lua] "GET" "cut', '1.0 [0 lua] "GET" "cut\\"'])(
  '%j is no whole line',
  (text) => expect(read(text)).toBe(false),
);

test.each([
  ['sEt a value', ['a']],
  ['MGET a b c', ['a', 'b', 'c']],
  ['MSET a value b value', ['a', 'b']],
  ['BLPOP a b 0', ['a', 'b']],
  ['XREADGROUP GROUP group me COUNT 5 STREAMS a b > >', ['a', 'b']],
  ['ZUNIONSTORE to 2 a b WEIGHTS 1 2', ['to', 'a', 'b']],
  ['ZUNION 999999999999 a', []],
  ['OBJECT FREQ a', ['a']],
  ['SORT a BY weight:*', ['a']],
  ['JSON.SET a $ value', ['a']],
  ['GET', []],
  ['EVAL body 1 a value', []],
  ['AUTH user password', []],
  ['HELLO 3 AUTH user password', []],
  ['RENAMED-AUTH password', []],
  ['constructor a', []],
  ['PUBLISH channel value', []],
])('the keys of %s are %j', (words, keys) => expect(keysOf(words)).toEqual(keys));

test('any bytes survive as keys, and each key has its own part of the request', () => {
  const awkward = fc.array(fc.constantFrom(...Buffer.from('" \\xn\n\0\xff[]a', 'latin1')));
  const word = fc.oneof(awkward, fc.uint8Array()).map((bytes) => Buffer.from(bytes));
  const pairs = fc.array(fc.tuple(word, word), { minLength: 1, maxLength: 4 });
  const survives = fc.property(pairs, (sent) => {
    const words = sent.flat().map((bytes) => `"${escapeWord(bytes)}"`);
    expect(read(`1.0 [0 lua] "MSET" ${words.join(' ')}`)).toBe(true);
    expect(line.keys.map((n) => unescapeWord(line.word(n)))).toEqual(sent.map(([key]) => key));
    expect(sent.map((_, nth) => line.requestBytes(nth))).toEqual(
      sent.map(([key, value], nth) => key.length + value.length + (nth === 0 ? 22 : 12)),
    );
  });
  fc.assert(survives, { seed: 1, numRuns: 300 });
});

test("Valkey 8.1.1's unescaped quotes do not turn a value into a key", () => {
  expect(read('1.0 [0 lua] "MSET" "a" "{"name":"Ann"}" "b" "1"')).toBe(true);
  expect(line.keys.map((n) => line.word(n))).toEqual(['a', 'b']);
});
