/** A seeded access log and MONITOR file: a celebrity that changes once, and a very long tail. */
import { open } from 'node:fs/promises';
import { randomAt, tailProduct, wantsCelebrity, type Crowd } from '@doorbuster/load-tests/crowd';

const CROWD: Crowd = { seed: 1, products: 50_000_000, zipf: 0.9, share: 0.2 };
const CELEBRITIES = [4242, 777_777];
const START_MS = Date.UTC(2026, 10, 27, 9);
const PER_SECOND = 2000;
/** A server writes a line when its reply ends, so the times are not in order. */
const MAX_DELAY_MS = 3000;
const LINES_PER_WRITE = 10_000;

/** `progress` is the part of the file that is written, from 0 to 1. */
type LineOf = (index: number, progress: number) => string;

function productOf(index: number, progress: number): number {
  if (!wantsCelebrity(CROWD, index)) return tailProduct(CROWD, index);
  return CELEBRITIES[progress < 0.6 ? 0 : 1]!;
}

const timeMsOf = (index: number): number => START_MS + (index * 1000) / PER_SECOND;

export const accessLogLine: LineOf = (index, progress) => {
  const time = new Date(timeMsOf(index) - randomAt(CROWD.seed, 2, index) * MAX_DELAY_MS);
  const [, day, month, year, clock] = time.toUTCString().split(' ');
  const request = `GET /api/products/${productOf(index, progress)} HTTP/1.1`;
  return `192.0.2.${index % 250} - - [${day}/${month}/${year}:${clock} +0000] "${request}" 200 612 "https://shop.example/" "Mozilla/5.0 (X11; Linux x86_64)"\n`;
};

export const monitorLine: LineOf = (index, progress) => {
  const key = `"product:${productOf(index, progress)}"`;
  const command = index % 10 ? `"get" ${key}` : `"set" ${key} "${'value '.repeat(20)}" "EX" "600"`;
  return `${(timeMsOf(index) / 1000).toFixed(6)} [0 192.0.2.${index % 250}:50312] ${command}\n`;
};

export async function writeLines(
  path: string,
  bytes: number,
  lineOf: LineOf,
  signal?: AbortSignal,
): Promise<void> {
  const file = await open(path, 'w');
  try {
    for (let [index, written] = [0, 0]; written < bytes;) {
      const lines = Array.from({ length: LINES_PER_WRITE }, () => lineOf(index++, written / bytes));
      const text = lines.join('');
      await file.writeFile(text, { signal });
      written += text.length;
    }
  } finally {
    await file.close();
  }
}
