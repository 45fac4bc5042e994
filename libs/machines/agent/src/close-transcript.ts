import { cut, jsonWithMarkers, type CallRecord, type Ending, type Failure } from '@pawl/kernel';
import { outcomeOf } from './compaction/results.ts';
import { childActions, type Action, type TurnMessage } from './compaction/transcript.ts';
import { EXCERPT_CHARS } from './compaction/view.ts';
import { finishCall } from './update-call.ts';
import { spawnEnded } from './planning/evolve.ts';
import { findCall, unfinished, type CallOutcome, type Loop, type Spawn } from './state.ts';

// However a run ends, the next run of its conversation continues its transcript. So every call gets a result that
// says whether it took effect, and a note says why the run stopped.

type EndedSpawn = Spawn & { readonly outcome: CallOutcome };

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
  const spawns = spawnsToTell(loop, ending);
  const text = [...describeEnding(ending), ...spawns.map((spawn) => describeSpawn(loop, spawn))].join('\n');
  if (text === '') return loop;
  const note: TurnMessage = {
    role: 'assistant',
    response: { text, calls: [], raw: null, finishReason: 'stop' },
    ...(spawns.length > 0 && { actions: spawns.flatMap((spawn) => actionsOfSpawn(loop, spawn)) }),
  };
  return { ...loop, messages: [...loop.messages, note], isUnsendable: isUnsendable(loop, ending) };
}

/** An error can quote an approver or a tool, so it is given as JSON and not as the assistant's own words. */
function describeEnding({ type, data }: Ending): string[] {
  if (type === 'run.completed') return [];
  if (type === 'run.cancelled') return ['[This run was cancelled before it gave an answer.]'];
  const error = { code: data.error.code, message: cut(data.error.message, EXCERPT_CHARS) };
  return [`[This run failed before it gave an answer: ${JSON.stringify(error)}]`];
}

/** A run that was cut short may not have come to await its children, so their answers are told too. */
function spawnsToTell({ spawns }: Loop, { type }: Ending): EndedSpawn[] {
  return spawns.filter((spawn): spawn is EndedSpawn => {
    const { outcome } = spawn;
    if (!outcome) return false;
    return 'result' in outcome ? type !== 'run.completed' : outcome.calls !== undefined;
  });
}

function describeSpawn(loop: Loop, { id, outcome }: EndedSpawn): string {
  return 'result' in outcome
    ? `[The spawned child ${id} had answered: ${quote(loop, outcome.result)}]`
    : `[The spawned child ${id} gave no answer. It had made these calls: ${quote(loop, outcome.calls)}]`;
}

function actionsOfSpawn(loop: Loop, { id, tool, outcome }: EndedSpawn): Action[] {
  const [result, calls] = 'result' in outcome ? [outcome.result] : [outcome.error, outcome.calls];
  const args = JSON.stringify({ handle: id });
  return [{ tool, args, outcome: outcomeOf(outcome), result: quote(loop, result) }, ...childActions(calls)];
}

function quote({ setup }: Loop, value: unknown): string {
  return cut(jsonWithMarkers(value), setup.toolResultChars);
}

/** Kept whole, what the provider refused would make it refuse every later run of the conversation too. */
function isUnsendable({ turn }: Loop, { type, data }: Ending): boolean {
  if (type !== 'run.failed' || data.error.code !== 'LLM_ERROR') return false;
  return turn === 0 || data.error.reason === 'context_too_long';
}
