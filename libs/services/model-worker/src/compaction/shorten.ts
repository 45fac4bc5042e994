import { refOf, type CallResult, type NumberedMessage } from '@pawl/agent';
import { pointerTo, renderMessage, renderResult } from './render.ts';
import { beginningOf, BYTES_PER_TOKEN, filesTokens, largestFitting, messageTokens, sum } from './size.ts';

/** A result of up to this many bytes gains too little from being cleared. */
const SHORT_RESULT_BYTES = 200;

export function tokensOf(messages: readonly NumberedMessage[]): number {
  return sum(messages, (message) => messageTokens(renderMessage(message)));
}

/** Drops what holds only behind the transcript that led to a turn: its provider's own form, and its usage. */
export function detach(message: NumberedMessage): NumberedMessage {
  if (message.role !== 'assistant') return message;
  const { text, calls, paused, finishReason } = message.response;
  return { ...message, response: { text, calls, raw: null, finishReason, ...(paused && { paused }) } };
}

/** The message's text already has a marker for each file. */
export function dropFiles(message: NumberedMessage): NumberedMessage {
  if (message.role === 'tool')
    return mapResults(message, ({ files, ...result }) => (files ? { ...result, shortened: true } : result));
  if (message.role === 'assistant' || !message.parts) return message;
  const { number, text } = message;
  return { role: 'user', number, text: `${text}\n${pointerTo(refOf(number))}`, shortened: true };
}

/**
 * Clears the results of calls that changed nothing, oldest first, and then gives the others an equal cap.
 * Gives nothing if that does not bring the messages within the budget.
 */
export function clearResults(
  messages: readonly NumberedMessage[],
  budget: number,
): NumberedMessage[] | undefined {
  let excess = tokensOf(messages) - budget;
  const cleared = messages.map((message) => {
    if (excess <= 0) return message;
    const next = mapResults(message, (result) => (mayClear(result) ? shorten(result, 0) : result));
    excess -= tokensOf([message]) - tokensOf([next]);
    return next;
  });
  if (excess <= 0) return cleared;
  const mayFit = tokensOf(capResults(cleared, SHORT_RESULT_BYTES)) <= budget;
  return mayFit ? fitResults(cleared, budget) : undefined;
}

/** Gives all results the largest equal cap that keeps the messages within the budget. Short ones stay whole. */
export function fitResults(messages: readonly NumberedMessage[], budget: number): NumberedMessage[] {
  const most = Math.floor(budget * BYTES_PER_TOKEN);
  const cap = largestFitting(most, (bytes) => tokensOf(capResults(messages, bytes)) <= budget);
  return capResults(messages, Math.max(cap, SHORT_RESULT_BYTES));
}

/** An error may hold an approver's reason, which no call can fetch again. */
function mayClear(result: CallResult): boolean {
  const { effectless = false, isAnswer, isError } = result;
  return effectless && !isAnswer && !isError && bytesOf(result) > SHORT_RESULT_BYTES;
}

function capResults(messages: readonly NumberedMessage[], bytes: number): NumberedMessage[] {
  return messages.map((message) =>
    mapResults(message, (result) => {
      const short = bytesOf(result) > bytes ? shorten(result, bytes) : result;
      // What is said in place of the rest may be longer than the rest.
      return bytesOf(renderResult(short, '')) < bytesOf(renderResult(result, '')) ? short : result;
    }),
  );
}

function shorten({ files: _, childCalls, ...result }: CallResult, bytes: number): CallResult {
  const calls = childCalls?.map((call) => ({
    ...call,
    result: call.result && beginningOf(call.result, bytes),
  }));
  return {
    ...result,
    content: beginningOf(result.content, bytes),
    shortened: true,
    ...(calls && { childCalls: calls }),
  };
}

function bytesOf({ content, files }: CallResult): number {
  return Buffer.byteLength(content) + filesTokens(files) * BYTES_PER_TOKEN;
}

function mapResults(message: NumberedMessage, change: (result: CallResult) => CallResult): NumberedMessage {
  return message.role === 'tool' ? { ...message, results: message.results.map(change) } : message;
}
