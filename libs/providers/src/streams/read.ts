import { isJsonObject } from '@pawl/kernel';
import { createParser } from 'eventsource-parser';
import { parseResponseJson } from '../adapters/exact-arguments.ts';
import type { UsageEstimate } from '../estimate.ts';
import { BOUNDED, CallFailure } from '../failure.ts';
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
  const parser = createParser({
    onEvent({ data }) {
      if (data === '[DONE]' || data === '') return;
      const event = parseResponseJson(data);
      if (!isJsonObject(event))
        throw new CallFailure('malformed', `An event is no JSON object: ${data}`, BOUNDED);
      if (estimate.countPiece(event) > 0) onContent();
      const text = assembly.add(event);
      if (text) onText(text);
    },
  });
  const decoder = new TextDecoder();
  for await (const chunk of chunks) parser.feed(decoder.decode(chunk, { stream: true }));

  const body = assembly.body();
  if (!body)
    throw new CallFailure('unavailable', 'The stream ended before the turn did.', { retry: 'transient' });
  return body;
}
