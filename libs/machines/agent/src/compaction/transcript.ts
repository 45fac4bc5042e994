import type { CallRecord, JsonObject, ModelResponse, ToolResult, UserMessage } from '@pawl/kernel';

/** A message with what compaction must know of it. Every added field is optional, and no provider reads one. */
export type TranscriptMessage = (PromptMessage | TurnMessage | ResultsMessage) & {
  /** Its place in the whole conversation, from 1. Without one, it follows the message before it. */
  readonly number?: number;
};

export interface PromptMessage extends UserMessage {
  /** Some of its text or its files were left out. */
  readonly shortened?: true;
  /** Set on the message that stands for the summarised ones. */
  readonly digest?: Digest;
}

export interface TurnMessage {
  readonly role: 'assistant';
  readonly response: TurnResponse;
  /** What spawned children did, in the note that closes a run. */
  readonly actions?: readonly Action[];
}

export interface TurnResponse extends ModelResponse {
  /** The request had `pawl:recall` among its tools, which the turn's reasoning is signed over. */
  readonly offeredRecall?: true;
}

export interface ResultsMessage {
  readonly role: 'tool';
  readonly results: readonly CallResult[];
}

export interface CallResult extends ToolResult {
  /** The call changed nothing: it never ran, or its tool is read-only. */
  readonly effectless?: true;
  /** A person's answer to `pawl:ask`, which is not cleared as other results are. */
  readonly isAnswer?: true;
  /** The arguments that it ran with, if they are not the model's. */
  readonly ranWith?: JsonObject;
  readonly outcomeUnknown?: true;
  /** The calls of a child that gave no answer. */
  readonly childCalls?: readonly CallRecord[];
  /** `content` is only the beginning of the result, or its files were left out. */
  readonly shortened?: true;
}

/** What is kept of the messages that were summarised. */
export interface Digest {
  readonly summary: string;
  readonly actions: readonly Action[];
}

/** A call that took effect, or may have. */
export interface Action {
  readonly tool: string;
  /** As JSON. */
  readonly args: string;
  readonly outcome: CallRecord['outcome'];
  readonly result: string;
  readonly shortened?: true;
  /** Where `pawl:recall` finds its result. */
  readonly ref?: string;
  /** The model asked for other arguments, and an approver or a case set these. */
  readonly argsChanged?: true;
  readonly byChild?: true;
  /** How many identical calls it stands for, if more than one. */
  readonly times?: number;
}

/** What the model is shown in place of all that was said so far. The run's own prompt stands between the two lists. */
export interface CompactedTranscript {
  readonly before: readonly TranscriptMessage[];
  readonly promptNumber: number;
  readonly after: readonly TranscriptMessage[];
}

export interface Compaction {
  /** The request's estimated size. */
  readonly tokensBefore: number;
  readonly tokensAfter: number;
  /** Set if old turns were summarised. */
  readonly summary?: string;
  readonly transcript: CompactedTranscript;
}

/** The result of an agent's model effect: a turn, or a compaction that the worker made instead. */
export interface ModelResult extends TurnResponse {
  readonly compaction?: Compaction;
}

export type NumberedMessage = TranscriptMessage & { readonly number: number };

export function numberMessages(messages: readonly TranscriptMessage[]): NumberedMessage[] {
  let last = 0;
  return messages.map((message) => ({ ...message, number: (last = message.number ?? last + 1) }));
}

/** How `pawl:recall` names a message, or one of its results. */
export function refOf(number: number, position?: number): string {
  return position === undefined ? `${number}` : `${number}.${position + 1}`;
}

export function childActions(calls: readonly CallRecord[] = []): Action[] {
  return calls.map(({ tool, args, outcome, result = '' }) => ({
    tool,
    args,
    outcome,
    result,
    byChild: true,
  }));
}
