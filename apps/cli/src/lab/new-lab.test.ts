import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newLab } from './new-lab.js';

let labs;
beforeEach(() => {
  labs = mkdtempSync(join(tmpdir(), 'doorbuster-labs-'));
  mkdirSync(join(labs, '08-fan-out'));
});
afterEach(() => rmSync(labs, { recursive: true }));

test('a new lab takes the next number', async () => {
  const { folder } = await newLab(' Cache Size', labs);
  expect(folder).toBe(join(labs, '09-cache-size'));
  expect(readdirSync(folder)).toContain('lab.ts');
  expect(readFileSync(join(folder, 'README.md'), 'utf8')).toContain('./doorbuster lab cache-size');
});

test.each([
  ['FanOut', 'is taken'],
  ['compare', 'is taken'],
  ['../up', 'letters, digits or dashes'],
])('%s is refused, and nothing is written', async (name, cause) => {
  await expect(newLab(name, labs)).rejects.toThrow(cause);
  expect(readdirSync(labs)).toEqual(['08-fan-out']);
});
