import type { TranscriptMessage } from '@pawl/agent';
import { filesIn, fileTokens, type FilePart, type ModelRequest } from '@pawl/kernel';

/** Prose takes about four bytes for a token, and code and other scripts nearer three. */
export const BYTES_PER_TOKEN = 3;
/** What a wire format puts around a message, a call or a result. */
const FRAME_TOKENS = 4;

export function textTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function filesTokens(files: readonly FilePart[] = []): number {
  return sum(files, fileTokens);
}

export function messageTokens(message: TranscriptMessage): number {
  const framed = (text: string): number => FRAME_TOKENS + textTokens(text);
  switch (message.role) {
    case 'user':
      return framed(message.text) + filesTokens(filesIn(message));
    case 'assistant':
      return (
        framed(message.response.text) + sum(message.response.calls, (call) => framed(JSON.stringify(call)))
      );
    case 'tool':
      return sum(message.results, ({ content, files }) => framed(content) + filesTokens(files));
  }
}

/** A request's size by its bytes alone. */
export function requestTokens({ system, tools, outputSchema, messages }: ModelRequest): number {
  return textTokens(JSON.stringify([system, tools, outputSchema])) + sum(messages, messageTokens);
}

/** What the provider counted for the last turn, and the size of all that came since. 0 if it has counted none. */
export function reportedTokens(messages: readonly TranscriptMessage[]): number {
  const last = messages.findLastIndex((message) => message.role === 'assistant' && message.response.usage);
  const turn = messages[last];
  if (turn?.role !== 'assistant') return 0;
  return (turn.response.usage?.inputTokens ?? 0) + sum(messages.slice(last), messageTokens);
}

export function sum<T>(items: readonly T[], valueOf: (item: T) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

/** The largest whole number up to `most` that fits, or 0. Whatever is smaller than one that fits must fit too. */
export function largestFitting(most: number, fits: (value: number) => boolean): number {
  if (fits(most)) return most;
  let [low, high] = [0, most];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** The longest beginning of a text that has at most this many bytes. */
export function beginningOf(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
