/** Hands out the lines of a stream as ranges of its buffers, so that no line is copied. */
import { formatFigure } from '@doorbuster/formatting';
import { SkippedLines } from './skipped-lines.js';

export const MAX_LINE_BYTES = 4_000_000;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;

/**
 * Gets a line that is not blank, without the white space at its ends. `bytes` also holds other
 * lines, so a search must stop at `end`. Returns the cause if the line cannot be read, in words
 * that can follow "line 7: ".
 */
export type OnLine = (bytes: Buffer, start: number, end: number, line: number) => string | void;

/** A longer line than `maxLineBytes` is skipped, and is never held in memory. */
export async function readLines(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  onLine: OnLine,
  maxLineBytes = MAX_LINE_BYTES,
): Promise<SkippedLines> {
  const skipped = new SkippedLines();
  const tooLong = `it is longer than ${formatFigure(maxLineBytes, 'B')}`;
  /** A file with no line feed in its first chunk may end its lines with carriage returns alone. */
  let lineEnd: number | undefined;
  let line = 0;
  /** The start of a line that goes on in the next chunk. */
  let pieces: Buffer[] = [];
  let piecesBytes = 0;

  function take(bytes: Buffer, start: number, end: number): void {
    line += 1;
    if (end - start > maxLineBytes) return skipped.add(line, tooLong);
    while (start < end && bytes[end - 1]! <= SPACE) end--;
    while (start < end && bytes[start]! <= SPACE) start++;
    const cause = start < end && onLine(bytes, start, end, line);
    if (cause) skipped.add(line, cause);
  }
  function keep(piece: Buffer): void {
    piecesBytes += piece.length;
    if (piecesBytes <= maxLineBytes) pieces.push(Buffer.from(piece));
  }
  function takePieces(): void {
    if (piecesBytes > maxLineBytes) skipped.add(++line, tooLong);
    else take(Buffer.concat(pieces), 0, piecesBytes);
    [pieces, piecesBytes] = [[], 0];
  }
  function takeChunk(chunk: Buffer): void {
    lineEnd ??=
      chunk.includes(NEWLINE) || !chunk.subarray(0, -1).includes(RETURN) ? NEWLINE : RETURN;
    let end = chunk.indexOf(lineEnd);
    if (end < 0) return keep(chunk);
    keep(chunk.subarray(0, end));
    takePieces();
    let start = end + 1;
    for (; (end = chunk.indexOf(lineEnd, start)) >= 0; start = end + 1) take(chunk, start, end);
    keep(chunk.subarray(start));
  }

  for await (const chunk of chunks) takeChunk(chunk);
  takePieces();
  return skipped;
}
