import type { FastifyReply } from 'fastify';
import { SMALL_RESPONSE_BYTES, type Reader } from './readers.ts';

const JSON_TYPE = 'application/json; charset=utf-8';

/** The JSON of an array, an item at a time. */
export async function* arrayPieces(items: AsyncIterable<unknown>): AsyncGenerator<string> {
  let separator = '';
  yield '[';
  for await (const item of items) {
    yield separator + JSON.stringify(item);
    separator = ',';
  }
  yield ']';
}

/**
 * Sends JSON no faster than the client reads it. Nothing goes out before the first 64 KiB are ready, so an early
 * error is still answered as a problem. A later one breaks the connection.
 */
export async function sendJsonPieces(
  reply: FastifyReply,
  reader: Reader,
  pieces: AsyncIterable<string>,
): Promise<void> {
  const { raw: response } = reply;
  let unsent = '';
  try {
    for await (const piece of pieces) {
      unsent += piece;
      if (unsent.length < SMALL_RESPONSE_BYTES) continue;
      if (!response.headersSent) reply.hijack().raw.writeHead(200, { 'content-type': JSON_TYPE });
      const written = reader.write(unsent);
      unsent = '';
      await written;
    }
  } catch (error) {
    if (reader.gone.aborted) return;
    throw error;
  }
  if (response.headersSent) reader.end(unsent);
  else void reply.type(JSON_TYPE).send(unsent);
}
