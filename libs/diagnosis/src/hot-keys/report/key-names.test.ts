import { groupByFamily } from '../judge/families.js';
import { maskSecrets } from './mask-secrets.js';

test.each([
  ['session:9f8e7d6c5b4a39281706f5e4d3c2b1a0', 'session:9f8e…'],
  ['sess:QmFzZTY0VXJsSWQ-x_Yz', 'sess:QmFz…'],
  ['spring:session:sessions:123e4567-e89b-12d3-a456-426614174000', 'spring:session:sessions:123e…'],
  ['api_key_9f8e7d6c5b4a3928:calls', 'api_key_9f8e…:calls'],
  ['seen:eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln', 'seen:eyJ…'],
])('%s is shown as %s', (key, shown) => expect(maskSecrets(key)).toBe(shown));

test.each([
  'product:123e4567-e89b-12d3-a456-426614174000',
  'author:9f8e7d6c5b4a39281706',
  'session:42',
  'sessions-by-country:total',
])('%s is shown in full', (key) => expect(maskSecrets(key)).toBe(key));

test('keys that differ only in their ids are one family', () => {
  const names = [...'abcdefghijkl'].map((letter) => `user:${letter}nn`);
  const others = 'cart:{7}:items cart:{8}:items v2/page.12 key9 mail:ann@example.com settings';
  const families = groupByFamily([...names, ...others.split(' ')].map((key) => ({ key })));
  expect(Object.fromEntries([...families].map(([name, keys]) => [name, keys.length]))).toEqual({
    'user:*': 12,
    'cart:{*}:items': 2,
    ...{ 'v2/page.*': 1, 'key*': 1, 'mail:*': 1, settings: 1 },
  });
});
