import {
  numberMessages,
  portable,
  RECALL,
  refOf,
  type CallResult,
  type NumberedMessage,
  type TranscriptMessage,
} from '@pawl/agent';
import type { Message, ModelRequest, ToolOffer, ToolResult } from '@pawl/kernel';

// The reasoning of stored turns is signed over what this file gives, so its wording is a stored format.

export const RECALL_OFFER: ToolOffer = {
  name: RECALL.alias,
  description: RECALL.description,
  schema: RECALL.schema,
};

/**
 * The request as the provider gets it. If its transcript lacks something, it says where, and offers `pawl:recall`.
 * A turn that was written without that tool, or with it where there is none now, loses its provider's own form.
 */
export function renderRequest(
  request: ModelRequest,
  mayRecall: boolean,
): { request: ModelRequest; offersRecall: boolean } {
  const transcript: readonly TranscriptMessage[] = request.messages;
  if (!transcript.some(lacksSomething)) return { request, offersRecall: false };
  const messages = numberMessages(transcript).map((message) => {
    const isOutdated =
      message.role === 'assistant' && (message.response.offeredRecall ?? false) !== mayRecall;
    return isOutdated ? portable(renderMessage(message)) : renderMessage(message);
  });
  const tools = mayRecall ? [...request.tools, RECALL_OFFER] : request.tools;
  return { request: { ...request, tools, messages }, offersRecall: mayRecall };
}

export function renderMessage(message: NumberedMessage): Message {
  switch (message.role) {
    case 'user':
      return { role: 'user', text: message.text, ...(message.parts && { parts: message.parts }) };
    case 'assistant':
      return { role: 'assistant', response: message.response };
    case 'tool':
      return {
        role: 'tool',
        results: message.results.map((result, position) =>
          renderResult(result, refOf(message.number, position)),
        ),
      };
  }
}

export function pointerTo(ref: string): string {
  return `[Shortened. ${RECALL.alias} has all of it as ref "${ref}".]`;
}

/** What a shortened result no longer says of its call's effect is said after it. */
export function renderResult(result: CallResult, ref: string): ToolResult {
  const { content, files, isError, shortened, ranWith, outcomeUnknown, childCalls } = result;
  const shown = { content, isError, ...(files && { files }) };
  if (!shortened) return shown;
  const lines = [
    content,
    pointerTo(ref),
    ranWith && `[It ran with these arguments: ${JSON.stringify(ranWith)}]`,
    outcomeUnknown && '[Its outcome is unknown. It may have taken effect: check before repeating it.]',
    childCalls && `[The child had made these calls: ${JSON.stringify(childCalls)}]`,
  ];
  return { ...shown, content: lines.filter(Boolean).join('\n') };
}

function lacksSomething(message: TranscriptMessage): boolean {
  // Only a compaction numbers messages.
  if (message.number !== undefined) return true;
  if (message.role === 'tool') return message.results.some(({ shortened }) => shortened);
  return message.role === 'user' && message.shortened === true;
}
