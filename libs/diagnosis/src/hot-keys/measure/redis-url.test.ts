import fc from 'fast-check';
import { looksLikeAddress, parseRedisUrl } from './redis-url.js';

const credentialsOf = ({ url }) =>
  [new URL(url).username, new URL(url).password].map(decodeURIComponent);

test.each([
  ['db.example:6380', 'redis://db.example:6380', undefined],
  [' REDIS://localhost/ ', 'redis://localhost:6379', undefined],
  ['rediss://me:pw@[::1]:7000/3', 'rediss://[::1]:7000/3', 3],
  ['valkeys://10.0.0.7/0', 'rediss://10.0.0.7:6379/0', 0],
  [':pw@10.0.0.7', 'redis://10.0.0.7:6379', undefined],
])('%j is %s', (typed, shown, database) => {
  expect(looksLikeAddress(typed)).toBe(true);
  expect(parseRedisUrl(typed)).toMatchObject({ shown, database });
});

test.each(['-', 'monitor.log', 'logs/12:30.log.gz'])('%s is a file', (typed) => {
  expect(looksLikeAddress(typed)).toBe(false);
});

test.each([
  ['redis://host', 'env', ['', 'env']],
  ['redis://me@host', 'env', ['me', 'env']],
  ['redis://me:typed@host', 'env', ['me', 'typed']],
  ['redis://typed@host', '', ['', 'typed']],
  ['redis://me:a#b/c?d@e:f%@host', '', ['me', 'a#b/c?d@e:f%']],
])('%s with %j in the environment signs in as %j', (typed, env, credentials) => {
  expect(credentialsOf(parseRedisUrl(typed, env))).toEqual(credentials);
});

test('any encoded password arrives, and is not shown', () => {
  const arrives = fc.property(fc.string({ unit: 'grapheme' }), (password) => {
    const target = parseRedisUrl(`redis://me:${encodeURIComponent(password)}@host`);
    expect([credentialsOf(target), target.shown]).toEqual([['me', password], 'redis://host:6379']);
  });
  fc.assert(arrives, { seed: 1 });
});

test.each([
  'redis://me:SECRET',
  'redis://me:SECRET@',
  'redis:/me:SECRET@host',
  'http://me:SECRET@host',
  'redis://me:SECRET@host:99999',
  'redis://me:SECRET@[:::]',
  'redis://host?password=SECRET',
])('%s is refused without being repeated', (typed) => {
  expect(() => parseRedisUrl(typed)).toThrow(/^The address must (?!.*SECRET)/);
});
