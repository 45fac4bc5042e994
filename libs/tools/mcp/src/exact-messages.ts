/** The SDK reads messages with `JSON.parse`, which rounds a long id. So each is rewritten before the SDK sees it. */
import { deserializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { isJsonObject, LIMITS } from '@pawl/kernel';
import { holdsTooManyValues, parseResultJson, parseTopLevel, TOO_MANY_VALUES } from '@pawl/schema';
import { createParser, type EventSourceParser } from 'eventsource-parser';

const NEWLINE = 0x0a;

/** A result may hold its value twice, once of them escaped. */
export const MOST_MESSAGE_BYTES = 4 * LIMITS.valueBytes;

/** The one member of what stands in for a result that was not parsed. It says why. */
export const UNREAD_RESULT = 'pawl:unread';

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
  return deserializeMessage(keepDigits(line));
}

/** The body of an HTTP response, which is either JSON or a stream of server-sent events. */
export function exactBody(
  body: ReadableStream<Uint8Array<ArrayBuffer>>,
  contentType: string,
): ReadableStream {
  return body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(/text\/event-stream/i.test(contentType) ? rewriteEvents() : rewriteWhole())
    .pipeThrough(new TextEncoderStream());
}

function rewriteWhole(): TransformStream<string, string> {
  let text = '';
  return new TransformStream({
    transform: (chunk) => checkLength((text += chunk).length),
    flush: (output) => output.enqueue(keepDigits(text)),
  });
}

function rewriteEvents(): TransformStream<string, string> {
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
          output.enqueue(`data: ${keepDigits(data).replaceAll('\n', '\ndata: ')}\n\n`);
        },
      });
    },
    transform(chunk) {
      checkLength((charsSinceEvent += chunk.length));
      parser.feed(chunk);
    },
  });
}

function checkLength(chars: number): void {
  if (chars > MOST_MESSAGE_BYTES) throw new Error(`A message is larger than ${MOST_MESSAGE_BYTES} bytes.`);
}

/** A message that is too large to parse. It still answers its request. Throws if it answers none. */
function withoutContent(text: string): string {
  const message = parseTopLevel(text);
  if (!isJsonObject(message) || !('result' in message)) throw new Error(`A message ${TOO_MANY_VALUES}.`);
  return JSON.stringify({ ...message, result: { [UNREAD_RESULT]: `it ${TOO_MANY_VALUES}` } });
}

/** In a result, a number that a double would change becomes a string. Any other text is passed on unchanged. */
function keepDigits(text: string): string {
  if (holdsTooManyValues(text)) return withoutContent(text);
  try {
    const parsed = parseResultJson(text);
    const holdsResult = [parsed].flat().some((message) => isJsonObject(message) && 'result' in message);
    return holdsResult ? JSON.stringify(parsed) : text;
  } catch {
    return text;
  }
}
