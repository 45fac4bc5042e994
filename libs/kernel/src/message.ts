import type { Decision, Pending, TaskEffect } from './effect.ts';
import type { Interruption, KernelEvent } from './event.ts';
import { handleTaskEnd } from './hold.ts';
import type { MergeInput, MessageInput } from './input.ts';
import { IGNORED, prependEvents, type Reaction } from './reaction.ts';
import { openTasks, type Run } from './run.ts';
import { isToStarter } from './task/starter-question.ts';

// Each message of a conversation is a run, which waits in line. The run in progress is offered the message, and may
// take it. The two runs are then merged, and end alike. A message that is not taken gets its own turn, so none is lost.

const SENT_EARLY = 'This was written before the question was asked.';

/** The oldest question that the run has put to its starter, and that is still open. */
export function openQuestion(run: Run): Pending<TaskEffect> | undefined {
  return openTasks(run).find(({ question }) => isToStarter(question));
}

export function receiveMessage(run: Run, message: MessageInput): Reaction {
  const { runId, whenBusy, prompt, by, forwardTo: to } = message;
  if (run.interruption || run.merged?.includes(runId)) return IGNORED;
  if (to) return { events: [{ type: 'message.forwarded', data: { runId, to } }] };
  if (whenBusy === 'skip') return { events: [{ type: 'message.skipped', data: { runId, by } }] };

  const question = openQuestion(run);
  if (question) return answerQuestion(run, question, message);
  return whenBusy === 'join'
    ? { events: [{ type: 'message.joined', data: { runId, by, prompt } }] }
    : IGNORED;
}

/** The machine decides how soon the run can end. */
export function interrupt(run: Run, { runId, by }: Interruption): Reaction {
  if (run.interruption) return IGNORED;
  return { events: [{ type: 'run.interrupted', data: { runId, by } }], next: { type: 'interrupt' } };
}

/** Records which run has taken this run's message and, once that one has ended, ends as it did. */
export function merge(run: Run, { runId, ending }: MergeInput): Reaction {
  const merged: KernelEvent[] = run.answeredBy === undefined ? [{ type: 'run.merged', data: { runId } }] : [];
  return { events: ending ? [...merged, ending] : merged };
}

function answerQuestion(run: Run, task: Pending<TaskEffect>, message: MessageInput): Reaction {
  const { runId, prompt: value, by, sentAt } = message;
  const comment = sentAt < task.requestedAt ? SENT_EARLY : undefined;
  const decision: Decision = { verdict: 'replied', by: by ?? 'anonymous', comment, value };
  return prependEvents(
    [
      { type: 'message.replied', data: { runId, by } },
      { type: 'task.decided', data: { id: task.id, ...decision } },
    ],
    handleTaskEnd(run, task, { ok: true, value: decision }),
  );
}
