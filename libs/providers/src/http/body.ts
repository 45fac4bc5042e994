import { pipeline, Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from 'node:zlib';
import { messageOf } from '@pawl/kernel';
import { BOUNDED, CallFailure } from '../failure.ts';

export type Chunks = AsyncIterable<Uint8Array>;

export const ACCEPTED_ENCODINGS = 'gzip, deflate, br';

/** Each costs a decompressor's memory. */
const MOST_ENCODINGS = 5;

/** Like `fetch`, these take a body whose trailer is missing. */
const ZLIB = { finishFlush: constants.Z_SYNC_FLUSH };
const BROTLI = { finishFlush: constants.BROTLI_OPERATION_FLUSH };
const ZLIB_ERROR = /^(Z_|ERR__ERROR_)/;

const DECOMPRESSORS = new Map<string, (head: Uint8Array) => Transform>([
  ['gzip', () => createGunzip(ZLIB)],
  ['x-gzip', () => createGunzip(ZLIB)],
  // Some servers leave out the zlib header, whose first byte ends in 8.
  ['deflate', ([first = 0]) => (first % 16 === 8 ? createInflate(ZLIB) : createInflateRaw(ZLIB))],
  ['br', () => createBrotliDecompress(BROTLI)],
]);

/** Undoes a `Content-Encoding` as the bytes arrive. No stage may yield more than `maxBytes`. */
export function decodeBody(body: Chunks, contentEncoding: string, maxBytes: number): Chunks {
  const encodings = contentEncoding.toLowerCase().split(',');
  return encodings.slice(-MOST_ENCODINGS).reduceRight(
    (chunks, name) => {
      const create = DECOMPRESSORS.get(name.trim());
      return create ? limit(decompress(chunks, create), maxBytes) : chunks;
    },
    limit(body, maxBytes),
  );
}

async function* decompress(compressed: Chunks, create: (head: Uint8Array) => Transform): Chunks {
  const { head, chunks } = await peek(compressed, 1);
  try {
    // A failure also destroys the decompressor, whose reader then throws it.
    yield* pipeline(Readable.from(chunks), create(head), () => undefined) as Chunks;
  } catch (error) {
    if (!ZLIB_ERROR.test(String((error as NodeJS.ErrnoException).code))) throw error;
    throw new CallFailure('malformed', `The body cannot be decompressed: ${messageOf(error)}`, BOUNDED);
  }
}

async function* limit(chunks: Chunks, maxBytes: number): Chunks {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > maxBytes)
      throw new CallFailure('malformed', `The server sent more than ${maxBytes} bytes.`, BOUNDED);
    yield chunk;
  }
}

/** Reads at least `bytes` of a body, if it has as many. `chunks` is the whole body again. */
export async function peek(body: Chunks, bytes: number): Promise<{ head: Buffer; chunks: Chunks }> {
  const iterator = body[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < bytes) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* whole(): Chunks {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head, chunks: whole() };
}
