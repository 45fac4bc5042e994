import { EventSourceParserStream } from 'eventsource-parser/stream';

/** Yields the whole events of one stream, until it ends or breaks. Leaving early closes the stream. */
export async function* readEvents<E>(body: ReadableStream<Uint8Array<ArrayBuffer>>): AsyncGenerator<E> {
  for await (const data of messages(body)) yield JSON.parse(data) as E;
}

async function* messages(body: ReadableStream<Uint8Array<ArrayBuffer>>): AsyncGenerator<string> {
  const parsed = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  try {
    for await (const { data } of parsed) yield data;
  } catch {
    // A break is an early end. The reader goes on from its last event either way.
  }
}
