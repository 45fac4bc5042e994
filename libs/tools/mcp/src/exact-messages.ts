/** The SDK reads messages with `JSON.parse`, which rounds a long id. So each is rewritten before the SDK sees it. */
import { deserializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { isJsonObject } from '@pawl/kernel';
import { parseResultJson } from '@pawl/schema';
import { createParser, type EventSourceParser } from 'eventsource-parser';

const NEWLINE = 0x0a;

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
    transform: (chunk) => void (text += chunk),
    flush: (output) => output.enqueue(keepDigits(text)),
  });
}

function rewriteEvents(): TransformStream<string, string> {
  let parser: EventSourceParser;
  return new TransformStream({
    start(output) {
      parser = createParser({
        onRetry: (ms) => output.enqueue(`retry: ${ms}\n`),
        onEvent({ id, event, data }) {
          if (id !== undefined) output.enqueue(`id: ${id}\n`);
          if (event !== undefined) output.enqueue(`event: ${event}\n`);
          output.enqueue(`data: ${keepDigits(data).replaceAll('\n', '\ndata: ')}\n\n`);
        },
      });
    },
    transform: (chunk) => parser.feed(chunk),
  });
}

/** In a result, a number that a double would change becomes a string. Any other text is passed on unchanged. */
function keepDigits(text: string): string {
  try {
    const parsed = parseResultJson(text);
    const holdsResult = [parsed].flat().some((message) => isJsonObject(message) && 'result' in message);
    return holdsResult ? JSON.stringify(parsed) : text;
  } catch {
    return text;
  }
}
