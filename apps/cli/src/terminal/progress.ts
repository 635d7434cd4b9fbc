import { formatFigure } from '@doorbuster/formatting';

const EVERY_MS = 200;
const ERASE_LINE = '\r\x1b[K';

/** Shows on a terminal how much of a file `read` has got through, and erases that afterwards. */
export async function withProgress<Result>(
  read: (onProgress: (bytesRead: number, totalBytes?: number) => void) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return read(() => {});
  let shownAt = Date.now();
  try {
    return await read((bytesRead, totalBytes) => {
      if (Date.now() - shownAt < EVERY_MS) return;
      shownAt = Date.now();
      const share = totalBytes ? `, ${formatFigure(bytesRead / totalBytes, '%')}` : '';
      process.stderr.write(`${ERASE_LINE}Read ${formatFigure(bytesRead, 'B')}${share}`);
    });
  } finally {
    process.stderr.write(ERASE_LINE);
  }
}
