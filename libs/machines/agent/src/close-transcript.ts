import { cut, type CallRecord, type Ending, type Failure, type Message } from '@pawl/kernel';
import { finishCall } from './update-call.ts';
import { spawnEnded } from './planning/evolve.ts';
import { portable } from './portable.ts';
import { findCall, unfinished, type Loop } from './state.ts';

// However a run ends, the next run of its conversation continues its transcript. So every call gets a result that
// says whether it took effect, and a note says why the run stopped.

/** What is left of each prompt and result of a run whose transcript the model could not take. */
const EXCERPT_CHARS = 2000;

export const NOT_RUN: Failure = { code: 'TOOL_NOT_RUN', message: 'The run ended before this call was made.' };
const IN_FLIGHT: Failure = {
  code: 'TOOL_OUTCOME_UNKNOWN',
  message:
    'The run ended while this call was under way. It may have taken effect: check before repeating it.',
};

/** The run has stopped waiting for a call or a spawned child. `calls` are those that a child had made by then. */
export function cancelCall(loop: Loop, id: string, calls?: readonly CallRecord[]): Loop {
  const outcome = { error: IN_FLIGHT, calls };
  if (loop.spawns.some((spawn) => spawn.id === id)) return spawnEnded(loop, id, outcome);
  const call = findCall(loop, id);
  return call && !call.outcome ? finishCall(loop, id, outcome) : loop;
}

export function closeTranscript(ended: Loop, ending: Ending): Loop {
  const finished = unfinished(ended).reduce(
    (next, { id }) => finishCall(next, id, { error: NOT_RUN }),
    ended,
  );
  const loop = { ...finished, messages: [...finished.messages, ...finished.unread], unread: [] };
  const text = [...describeEnding(ending), ...describeSpawns(loop, ending)].join('\n');
  if (text === '') return loop;
  const messages = isUnsendable(loop, ending) ? loop.messages.map(excerptOf) : loop.messages;
  const note: Message = { role: 'assistant', response: { text, calls: [], raw: null, finishReason: 'stop' } };
  return { ...loop, messages: [...messages, note] };
}

/** An error can quote an approver or a tool, so it is given as JSON and not as the assistant's own words. */
function describeEnding({ type, data }: Ending): string[] {
  if (type === 'run.completed') return [];
  if (type === 'run.cancelled') return ['[This run was cancelled before it gave an answer.]'];
  const error = { code: data.error.code, message: cut(data.error.message, EXCERPT_CHARS) };
  return [`[This run failed before it gave an answer: ${JSON.stringify(error)}]`];
}

/** A run that was cut short may not have come to await its children, so their answers are told too. */
function describeSpawns({ spawns, setup }: Loop, { type }: Ending): string[] {
  const quote = (value: unknown): string => cut(JSON.stringify(value), setup.toolResultChars);
  return spawns.flatMap(({ id, outcome }) => {
    if (!outcome) return [];
    if ('result' in outcome)
      return type === 'run.completed'
        ? []
        : `[The spawned child ${id} had answered: ${quote(outcome.result)}]`;
    return outcome.calls
      ? `[The spawned child ${id} gave no answer. It had made these calls: ${quote(outcome.calls)}]`
      : [];
  });
}

/** Kept whole, what the provider refused would make it refuse every later run of the conversation too. */
function isUnsendable({ turn }: Loop, { type, data }: Ending): boolean {
  if (type !== 'run.failed' || data.error.code !== 'LLM_ERROR') return false;
  return turn === 0 || data.error.reason === 'context_too_long';
}

function excerptOf(message: Message): Message {
  switch (message.role) {
    case 'user':
      return { role: 'user', text: cut(message.text, EXCERPT_CHARS) };
    case 'assistant':
      return portable(message);
    case 'tool':
      return {
        ...message,
        results: message.results.map(({ content, isError }) => ({
          content: cut(content, EXCERPT_CHARS),
          isError,
        })),
      };
  }
}
