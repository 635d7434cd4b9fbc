/** Opens a file or standard input, plain or gzipped, as a stream that is read once. */
import { open, type FileHandle } from 'node:fs/promises';
import { basename } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';

const CHUNK_BYTES = 1024 * 1024;
const HEAD_BYTES = 256 * 1024;
const GZIP_MARK = Buffer.from([0x1f, 0x8b]);
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

export interface Input {
  /** The file's name without its folder, or `standard input`. */
  name: string;
  /** The first 256 KiB, or all of a shorter input. It serves to recognise the format. */
  head: Buffer;
  /**
   * All of the input, `head` included, unzipped and without a byte-order mark. A chunk may be
   * overwritten as soon as the next one is asked for.
   */
  chunks: AsyncIterable<Buffer>;
  /** Needed only if `chunks` is not read. */
  close(): void;
}

/** The bytes are those of the file as it is stored. A pipe has no total. */
export type OnProgress = (bytesRead: number, totalBytes: number | undefined) => void;

/** `-` is standard input. */
export async function openInput(path: string, onProgress?: OnProgress): Promise<Input> {
  const name = path === '-' ? 'standard input' : basename(path);
  const explain = (cause: unknown): never => {
    throw new Error(`Cannot read ${name}: ${(cause as Error).message}`, { cause });
  };
  const file = path === '-' ? undefined : await open(path).catch(explain);
  const stats = await file?.stat();
  if (stats?.isDirectory()) {
    await file!.close();
    throw new Error(`${name} is a folder. To read its files together, pipe them in and name -`);
  }
  const totalBytes = stats?.size || undefined;
  const source = file ? chunksOf(file) : (process.stdin as AsyncIterable<Buffer>);

  async function* stored(): AsyncGenerator<Buffer> {
    let bytesRead = 0;
    for await (const chunk of source) {
      onProgress?.((bytesRead += chunk.length), totalBytes);
      yield chunk;
    }
  }
  async function* unzipped(): AsyncGenerator<Buffer> {
    try {
      const { head, rest } = await peek(stored(), GZIP_MARK.length);
      const all = joined(head, rest);
      if (!startsWith(head, GZIP_MARK)) yield* all;
      // An error of either stream also ends the iteration, so the callback has nothing to do.
      else yield* pipeline(copies(all), createGunzip({ chunkSize: HEAD_BYTES }), () => {});
    } catch (error) {
      explain(error);
    }
  }

  const first = await peek(unzipped(), HEAD_BYTES);
  const head = first.head.subarray(
    startsWith(first.head, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0,
  );
  const close = (): void => void (file ? file.close() : process.stdin.destroy());
  return { name, head: head.subarray(0, HEAD_BYTES), chunks: joined(head, first.rest), close };
}

/** Fills one buffer while the other is in use. A stream's new buffers would cost 60 MB and much time. */
async function* chunksOf(file: FileHandle): AsyncGenerator<Buffer> {
  const buffers = [Buffer.alloc(CHUNK_BYTES), Buffer.alloc(CHUNK_BYTES)];
  const readNext = (): Promise<Buffer> => {
    const reading = file
      .read(buffers.reverse()[0]!, 0, CHUNK_BYTES)
      .then(({ buffer, bytesRead }) => buffer.subarray(0, bytesRead));
    // A failure is thrown when this chunk is asked for.
    reading.catch(() => {});
    return reading;
  };
  try {
    let chunk = await readNext();
    while (chunk.length > 0) {
      const next = readNext();
      yield chunk;
      chunk = await next;
    }
  } finally {
    await file.close();
  }
}

async function* copies(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(chunk);
}

async function peek(
  chunks: AsyncGenerator<Buffer>,
  bytes: number,
): Promise<{ head: Buffer; rest: AsyncGenerator<Buffer> }> {
  const taken: Buffer[] = [];
  for (let length = 0; length < bytes; length += taken.at(-1)!.length) {
    const next = await chunks.next();
    if (next.done) break;
    taken.push(Buffer.from(next.value));
  }
  return { head: Buffer.concat(taken), rest: chunks };
}

async function* joined(head: Buffer, rest: AsyncGenerator<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield head;
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}

function startsWith(bytes: Buffer, mark: Buffer): boolean {
  return mark.equals(bytes.subarray(0, mark.length));
}
