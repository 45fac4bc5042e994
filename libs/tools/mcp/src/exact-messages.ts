/**
 * The SDK reads messages with `JSON.parse`, which rounds a long id, and drops an answer whose envelope is not
 * exactly JSON-RPC's. So each message is rewritten before the SDK sees it.
 */
import {
  deserializeMessage,
  INTERNAL_ERROR,
  type JSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/client';
import { isJsonObject, LIMITS, type Json, type JsonObject } from '@pawl/kernel';
import { holdsTooManyValues, parseResultJson, parseTopLevel, TOO_MANY_VALUES } from '@pawl/schema';
import { createParser, type EventSourceParser } from 'eventsource-parser';

const NEWLINE = 0x0a;

/** A result may hold its value twice, once of them escaped. */
export const MOST_MESSAGE_BYTES = 4 * LIMITS.valueBytes;

/** The one member of what stands in for a result that was not parsed. It says why. */
export const UNREAD_RESULT = 'pawl:unread';

/** Gives the id of the request that an HTTP response belongs to. It costs a parse, so is asked only at need. */
type RequestIdOf = () => RequestId | undefined;
const NO_REQUEST: RequestIdOf = () => undefined;

/** Splits a child's output, which holds one message on each line. */
export class LineSplitter {
  private unfinished: Buffer[] = [];

  constructor(private readonly mostBytes: number) {}

  /** Gives the lines that the chunk completes. Throws if the unfinished one has grown past the limit. */
  split(chunk: Buffer): string[] {
    const lines: string[] = [];
    let rest = chunk;
    for (let end = rest.indexOf(NEWLINE); end !== -1; end = rest.indexOf(NEWLINE)) {
      lines.push(Buffer.concat([...this.unfinished.splice(0), rest.subarray(0, end)]).toString());
      rest = rest.subarray(end + 1);
    }
    this.unfinished.push(rest);
    if (this.unfinished.reduce((bytes, { length }) => bytes + length, 0) <= this.mostBytes) return lines;
    this.unfinished = [];
    throw new Error(`A message is larger than ${this.mostBytes} bytes.`);
  }
}

/** Throws for a line that is no JSON-RPC message. */
export function parseExactMessage(line: string): JSONRPCMessage {
  return deserializeMessage(rewrite(line, NO_REQUEST));
}

/** The body of an HTTP response, which is either JSON or a stream of server-sent events. */
export function exactBody(
  body: ReadableStream<Uint8Array<ArrayBuffer>>,
  contentType: string,
  requestId = NO_REQUEST,
): ReadableStream {
  return body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(/text\/event-stream/i.test(contentType) ? rewriteEvents(requestId) : rewriteWhole(requestId))
    .pipeThrough(new TextEncoderStream());
}

function rewriteWhole(requestId: RequestIdOf): TransformStream<string, string> {
  let text = '';
  return new TransformStream({
    transform(chunk, output) {
      if ((text += chunk).length <= MOST_MESSAGE_BYTES) return;
      output.enqueue(tooLarge(requestId));
      output.terminate();
    },
    flush: (output) => output.enqueue(rewrite(text, requestId)),
  });
}

function rewriteEvents(requestId: RequestIdOf): TransformStream<string, string> {
  let parser: EventSourceParser;
  let charsSinceEvent = 0;
  return new TransformStream({
    start(output) {
      parser = createParser({
        onRetry: (ms) => output.enqueue(`retry: ${ms}\n`),
        onEvent({ id, event, data }) {
          charsSinceEvent = 0;
          if (id !== undefined) output.enqueue(`id: ${id}\n`);
          if (event !== undefined) output.enqueue(`event: ${event}\n`);
          output.enqueue(`data: ${rewrite(data, requestId).replaceAll('\n', '\ndata: ')}\n\n`);
        },
      });
    },
    transform(chunk, output) {
      if ((charsSinceEvent += chunk.length) <= MOST_MESSAGE_BYTES) {
        parser.feed(chunk);
        return;
      }
      output.enqueue(`data: ${tooLarge(requestId)}\n\n`);
      output.terminate();
    },
  });
}

/** The answer that stands in for one that is not read to its end. Throws if no request waits for it. */
function tooLarge(requestId: RequestIdOf): string {
  const id = requestId();
  if (id === undefined) throw new Error(`A message is larger than ${MOST_MESSAGE_BYTES} bytes.`);
  const result = { [UNREAD_RESULT]: `it is larger than ${MOST_MESSAGE_BYTES} bytes` };
  return JSON.stringify({ jsonrpc: '2.0', id, result });
}

/** A message that is too large to parse. It still answers its request. Throws if it answers none. */
function withoutContent(text: string): string {
  const message = parseTopLevel(text);
  if (!isJsonObject(message) || !('result' in message)) throw new Error(`A message ${TOO_MANY_VALUES}.`);
  return JSON.stringify({
    jsonrpc: '2.0',
    id: message.id,
    result: { [UNREAD_RESULT]: `it ${TOO_MANY_VALUES}` },
  });
}

/** In an answer, a number that a double would change becomes a string. Any other text is passed on unchanged. */
function rewrite(text: string, requestId: RequestIdOf): string {
  if (holdsTooManyValues(text)) return withoutContent(text);
  try {
    const parsed = parseResultJson(text);
    const messages: Json[] = Array.isArray(parsed) ? parsed : [parsed];
    if (!messages.some(isAnswer)) return text;
    const mended = messages.map((message) => (isAnswer(message) ? mendAnswer(message, requestId) : message));
    return JSON.stringify(Array.isArray(parsed) ? mended : mended[0]);
  } catch {
    return text;
  }
}

/** An `error` with neither `jsonrpc` nor an id is a proxy's or a framework's. */
function isAnswer(message: Json): message is JsonObject {
  if (!isJsonObject(message) || !('jsonrpc' in message || 'id' in message)) return false;
  return 'result' in message || 'error' in message;
}

/** Servers write `"error": null` beside a result, `[]` for an empty object, and errors without an id or a code. */
function mendAnswer({ id, result, error }: JsonObject, requestId: RequestIdOf): object {
  const envelope = { jsonrpc: '2.0', id: id ?? requestId() };
  if (error) {
    const { code, message, data } = isJsonObject(error) ? error : ({ message: error } as JsonObject);
    const text = typeof message === 'string' ? message : JSON.stringify(error);
    return {
      ...envelope,
      error: { code: Number.isSafeInteger(code) ? code : INTERNAL_ERROR, message: text, data },
    };
  }
  if (isJsonObject(result)) return { ...envelope, result: { ...result, _meta: undefined } };
  const isEmpty = result == null || (Array.isArray(result) && result.length === 0);
  return { ...envelope, result: isEmpty ? {} : { [UNREAD_RESULT]: 'it is not an object' } };
}
