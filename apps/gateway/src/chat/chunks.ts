import type { Json } from '@pawl/kernel';

// The part of the AI SDK's UI message stream that Pawl sends.

export const UI_MESSAGE_STREAM_HEADER = 'x-vercel-ai-ui-message-stream';
export const END_OF_STREAM = 'data: [DONE]\n\n';

/** Why a response ended. `continued` means that the run goes on in the response to a later message. */
export type ResponseOutcome = 'completed' | 'asked' | 'continued' | 'cancelled' | 'failed';

/** What a text part is, if it is not the text of a turn. */
export interface TextMarks {
  readonly pawl: { readonly discarded: true } | { readonly question: true };
}

export type Chunk =
  | { type: 'start'; messageId: string }
  | { type: 'message-metadata'; messageMetadata: { runId: string } | { outcome: ResponseOutcome } }
  | { type: 'start-step' | 'finish-step' | 'abort' }
  | { type: 'text-start' | 'text-end'; id: string; providerMetadata?: TextMarks }
  | { type: 'text-delta'; id: string; delta: string }
  // `providerExecuted` tells the client that the call is not the page's to make.
  | {
      type: 'tool-input-available';
      toolCallId: string;
      toolName: string;
      input: Json;
      providerExecuted: true;
    }
  | { type: 'tool-approval-request'; toolCallId: string; approvalId: string }
  | { type: 'tool-output-available'; toolCallId: string; output: Json }
  | { type: 'tool-output-error'; toolCallId: string; errorText: string }
  | { type: 'tool-output-denied'; toolCallId: string }
  | { type: 'error'; errorText: string }
  | { type: 'finish'; finishReason: 'stop' | 'error' | 'other' };
