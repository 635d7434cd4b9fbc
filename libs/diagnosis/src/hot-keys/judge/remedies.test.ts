import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { REMEDIES } from './remedies.js';

const ROOT = join(__dirname, '../../../../..');

test.each(Object.entries(REMEDIES))('the remedy for %s links pages that exist', (_, remedy) => {
  expect(existsSync(join(ROOT, 'load-tests/labs', remedy.labFolder, 'README.md'))).toBe(true);
  expect(existsSync(join(ROOT, 'libs/redis-patterns/src', remedy.pattern, 'README.md'))).toBe(true);
});
