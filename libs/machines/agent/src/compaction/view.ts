import { cut, type Run } from '@pawl/kernel';
import { portable } from '../portable.ts';
import type { Loop } from '../state.ts';
import { uncutKey } from './results.ts';
import type { CompactedTranscript, TranscriptMessage } from './transcript.ts';

/** What is left of each prompt and result of a run whose transcript the model could not take. */
export const EXCERPT_CHARS = 2000;

/** A run's latest compaction. */
export interface Compacted extends CompactedTranscript {
  /** How many of the run's own messages it stands for. */
  readonly covers: number;
  /** How many turns came before it. */
  readonly turn: number;
  /** How many compactions the run has had. */
  readonly count: number;
}

/** What the model worker needs in order to fit an agent's request into its window. */
export interface ContextSettings {
  readonly contextTokens?: number;
  /** How many messages of the run's request come before its prompt. */
  readonly promptIndex: number;
  /** Whether the run has a turn to spare for a call of `pawl:recall`. */
  readonly mayRecall: boolean;
}

export function applyCompaction(loop: Loop, transcript: CompactedTranscript): Loop {
  const count = (loop.compacted?.count ?? 0) + 1;
  return { ...loop, compacted: { ...transcript, covers: loop.messages.length, turn: loop.turn, count } };
}

/** The run's part of what the model is shown. Once it has been compacted, that is all of it. */
export function shownMessages({
  prelude,
  messages,
  compacted,
  isUnsendable,
}: Loop): readonly TranscriptMessage[] {
  const own = compacted
    ? [
        ...messages.slice(0, 1).map((prompt) => ({ ...prompt, number: compacted.promptNumber })),
        ...compacted.after,
        ...messages.slice(compacted.covers),
      ]
    : messages;
  const before = compacted?.before ?? prelude;
  const sendable = isUnsendable ? own.map(excerptOf) : own;
  return before.length > 0 ? [...before, ...sendable] : sendable;
}

export function contextSettingsOf({ start, state }: Run): ContextSettings {
  const { setup, compacted, prelude } = state as Loop;
  return {
    contextTokens: setup.spec.contextTokens,
    promptIndex: (compacted?.before ?? prelude).length,
    mayRecall: start.type === 'agent:run' && setup.spec.maxIterations > 1,
  };
}

/** All that an agent's run holds of its conversation, whatever its model is shown. */
export interface History {
  /** The run before it. */
  readonly continues?: string;
  /** Set once the run has been compacted. */
  readonly promptNumber?: number;
  /** A fork's copy of what its source was shown of earlier runs. */
  readonly prelude: readonly TranscriptMessage[];
  readonly messages: readonly TranscriptMessage[];
  /** The whole text of a result in `messages` that was too long to show. */
  uncut(message: number, position: number): string | undefined;
}

export function historyOf({ state }: Run): History {
  const { continues, compacted, prelude, messages, uncut } = state as Loop;
  return {
    continues,
    promptNumber: compacted?.promptNumber,
    prelude,
    messages,
    uncut: (message, position) => uncut?.[uncutKey(message, position)],
  };
}

function excerptOf(message: TranscriptMessage): TranscriptMessage {
  switch (message.role) {
    case 'user': {
      const { parts, ...rest } = message;
      const isKept = message.digest !== undefined || (!parts && message.text.length <= EXCERPT_CHARS);
      return isKept ? message : { ...rest, text: cut(message.text, EXCERPT_CHARS), shortened: true };
    }
    case 'assistant':
      return portable(message);
    case 'tool':
      return {
        ...message,
        results: message.results.map(({ files, ...result }) =>
          !files && result.content.length <= EXCERPT_CHARS
            ? result
            : { ...result, content: cut(result.content, EXCERPT_CHARS), shortened: true },
        ),
      };
  }
}
