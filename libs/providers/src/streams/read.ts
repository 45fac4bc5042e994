import { isJsonObject } from '@pawl/kernel';
import { createParser } from 'eventsource-parser';
import { parseJson } from '../adapters/body.ts';
import { parseResponseJson } from '../adapters/exact-arguments.ts';
import type { UsageEstimate } from '../estimate.ts';
import { BOUNDED, CallFailure } from '../failure.ts';
import { embeddedFailure } from '../http-failure.ts';
import type { Streaming } from './stream.ts';

export interface Listener {
  readonly streaming: Streaming;
  readonly onText: (text: string) => void;
  /** Called for each event in which the model wrote anything, be it text, reasoning or arguments. */
  readonly onContent: () => void;
}

/** Reads server-sent events to their end, and gives the body that they add up to. */
export async function readStream(
  chunks: AsyncIterable<Uint8Array>,
  { streaming, onText, onContent }: Listener,
  estimate: UsageEstimate,
): Promise<object> {
  const assembly = streaming.assemble();
  let saidDone = false;
  const parser = createParser({
    // llama.cpp has sent errors in a field of their own, and other servers as a bare line of JSON.
    onError({ field, value = '', line = '' }) {
      if (field === 'error') throw embeddedFailure(parseJson(value) ?? value);
      const bare = parseJson(line);
      if (isJsonObject(bare) && bare.error) throw embeddedFailure(bare.error);
    },
    onEvent({ event: name, data }) {
      const isDone = data.startsWith('[DONE]');
      saidDone ||= isDone;
      if (isDone || data === '' || name === 'ping') return;
      const event = parseResponseJson(data);
      if (name === 'error')
        throw embeddedFailure((isJsonObject(event) ? event.error : undefined) ?? event ?? data);
      if (!isJsonObject(event))
        throw new CallFailure('malformed', `An event is no JSON object: ${data}`, BOUNDED);
      if (estimate.countPiece(event) > 0) onContent();
      const text = assembly.add(event);
      if (text) onText(text);
    },
  });
  const decoder = new TextDecoder();
  for await (const chunk of chunks) parser.feed(decoder.decode(chunk, { stream: true }));
  // The last event may lack its blank line.
  parser.feed('\n\n');

  // A connection that breaks throws above. Here the server itself ended the stream, as Ollama does on a broken call.
  const body = assembly.body(saidDone);
  if (!body) throw new CallFailure('malformed', 'The stream ended before the turn did.', BOUNDED);
  return body;
}
