import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { openInput } from './open-input.js';
import { readLines } from './read-lines.js';

const folder = mkdtempSync(join(tmpdir(), 'doorbuster-input-'));
afterAll(() => rmSync(folder, { recursive: true }));

async function linesOf(chunks: AsyncIterable<Buffer> | Buffer[], maxLineBytes?: number) {
  const lines: string[] = [];
  const skipped = await readLines(
    chunks,
    (bytes, start, end, line) => void lines.push(`${line}:${bytes.toString('utf8', start, end)}`),
    maxLineBytes,
  );
  return { lines, skipped };
}

async function read(content: Buffer) {
  writeFileSync(join(folder, 'log'), content);
  return linesOf((await openInput(join(folder, 'log'))).chunks);
}

test('the lines are the same wherever the chunks end', async () => {
  const pieces = fc.array(fc.string({ unit: fc.constantFrom(...'ab \r\n') }), { maxLength: 20 });
  const property = fc.asyncProperty(pieces, async (texts) => {
    texts.unshift('\n');
    const all = texts.join('').split('\n');
    const { lines, skipped } = await linesOf(
      texts.map((text) => Buffer.from(text)),
      6,
    );
    expect(lines).toEqual(
      all.flatMap((text, at) =>
        text.length <= 6 && text.trim() ? `${at + 1}:${text.trim()}` : [],
      ),
    );
    expect(skipped.count).toBe(all.filter((text) => text.length > 6).length);
    expect(skipped.first?.line ?? 0).toBe(all.findIndex((text) => text.length > 6) + 1);
  });
  await fc.assert(property, { seed: 1 });
});

test('gzip, joined gzip files, line endings and a byte-order mark change nothing', async () => {
  const plain = await read(Buffer.from('one\ntwo\n'));
  expect(plain.lines).toEqual(['1:one', '2:two']);
  expect(await read(Buffer.from('\uFEFFone\r\ntwo'))).toEqual(plain);
  expect(await read(Buffer.from('one\rtwo\r'))).toEqual(plain);
  expect(await read(Buffer.concat([gzipSync('\uFEFFone\n'), gzipSync('two\n')]))).toEqual(plain);
});

test('a missing file, a folder and a gzip file that is cut short are named', async () => {
  await expect(openInput(join(folder, 'none'))).rejects.toThrow(/^Cannot read none: ENOENT/);
  await expect(openInput(folder)).rejects.toThrow(/is a folder/);
  await expect(read(gzipSync('line\n'.repeat(200_000)).subarray(0, -20))).rejects.toThrow(
    'Cannot read log: unexpected end of file',
  );
});
