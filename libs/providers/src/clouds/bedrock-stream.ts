import { isJsonObject } from '@pawl/kernel';
import type * as EventStreams from '@smithy/core/event-streams';
import { parseResponseJson } from '../adapters/exact-arguments.ts';
import { BOUNDED, CallFailure } from '../failure.ts';
import { httpFailure, quote } from '../http-failure.ts';
import type { Chunks } from '../http/body.ts';

/** The status that each exception has when it comes before the stream. */
const STATUSES = new Map([
  ['validationException', 400],
  ['accessDeniedException', 403],
  ['modelTimeoutException', 408],
  ['throttlingException', 429],
  ['internalServerException', 500],
  ['serviceUnavailableException', 503],
]);

/** Turns AWS's binary event stream into server-sent events. Each of its chunks holds one of Anthropic's events. */
export async function* decodeEventStream(sdk: typeof EventStreams, body: Chunks): Chunks {
  const toText = (bytes: Uint8Array | string): string => Buffer.from(bytes).toString();
  const codec = new sdk.EventStreamCodec(toText, (text) => Buffer.from(text));
  for await (const frame of sdk.getChunkedStream(body)) {
    const { headers, body: payload } = codec.decode(frame);
    const header = (name: string): string => {
      const value = headers[name]?.value;
      return typeof value === 'string' ? value : '';
    };
    const json = parseResponseJson(toText(payload));
    if (header(':message-type') !== 'event') {
      const name = header(':exception-type') || header(':error-code');
      const detail = `${name} ${json === undefined ? header(':error-message') : quote(json)}`;
      const status = STATUSES.get(name);
      throw status ? httpFailure(status, {}, detail) : new CallFailure('unavailable', detail, BOUNDED);
    }
    if (header(':event-type') !== 'chunk') continue;
    if (!isJsonObject(json) || typeof json.bytes !== 'string')
      throw new CallFailure('malformed', 'A chunk of the event stream has no bytes.', BOUNDED);
    // JSON has line breaks only as white space.
    const event = Buffer.from(json.bytes, 'base64')
      .toString()
      .replace(/[\r\n]/g, ' ');
    yield Buffer.from(`data: ${event}\n\n`);
  }
}
