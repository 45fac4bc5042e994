import type { Task } from '@pawl/client';
import { isJsonObject, messageOf, starterQuestionOf, type Json, type ReviewedCall } from '@pawl/kernel';
import { schemaOf, textOf } from '../form/schema.ts';
import { nameOfRef, words } from '../ui/format.ts';
import type { Tone } from '../ui/notice.tsx';

export interface Situation {
  readonly tone: Tone;
  readonly badge: string;
  readonly headline: string;
  readonly explanation: string;
}

/** What a person most needs to know: whether saying no still prevents anything. */
const SITUATIONS = {
  before: {
    tone: 'info',
    badge: 'Not done yet',
    headline: 'This has not happened yet.',
    explanation: 'It happens only if it is approved.',
  },
  after: {
    tone: 'warn',
    badge: 'Already done',
    headline: 'This has already happened.',
    explanation: 'Approving lets the agent carry on. Rejecting stops the agent, and does not undo this.',
  },
  'unknown-outcome': {
    tone: 'bad',
    badge: 'Outcome unknown',
    headline: 'This may or may not have happened.',
    explanation: 'Check in the other system before you choose. Doing it again could do it twice.',
  },
  input: {
    tone: 'good',
    badge: 'Question',
    headline: 'Your answer is needed.',
    explanation: 'The work carries on once you reply.',
  },
} satisfies Record<string, Situation>;

export type Circumstance = keyof typeof SITUATIONS;

export function circumstanceOf(task: Task): Circumstance {
  return task.kind === 'approval' ? task.mode : task.kind;
}

export function situationOf(task: Task): Situation {
  const situation = SITUATIONS[circumstanceOf(task)];
  if (situation !== SITUATIONS.after || !goesOnIfRejected(task)) return situation;
  return {
    ...situation,
    explanation: 'The agent carries on either way. Rejecting tells it so, and does not undo this.',
  };
}

export function goesOnIfRejected(task: Task): boolean {
  return task.kind === 'approval' && task.payload.onReject === 'continue';
}

/** All the calls of a review that is about more than one. */
export function callsOf(task: Task): readonly ReviewedCall[] | undefined {
  return task.kind === 'approval' ? task.calls : undefined;
}

/** `orders:refund` as `Orders › Refund`. */
export function nameOfTool(tool: string): string {
  return tool.split(':').map(words).join(' › ');
}

export function titleOf(task: Task): string {
  const calls = callsOf(task);
  if (calls)
    return `${calls.length} calls: ${[...new Set(calls.map(({ tool }) => nameOfTool(tool)))].join(', ')}`;
  if (task.kind !== 'input') return nameOfTool(task.call.tool);
  if (task.toStarter) return `A question from ${askerOf(task)}`;
  return (
    textOf(task.schema.title) ?? textOf(schemaOf(task.payload).title) ?? `A question from ${askerOf(task)}`
  );
}

export function askerOf({ ref }: Task): string {
  return ref === undefined ? 'a run' : nameOfRef(ref);
}

/** Enough of the content to tell one task from the next. */
export function gistOf(task: Task): string {
  const question = starterQuestionOf(task);
  if (question) return question.text;
  return leaves(
    task.kind === 'input' ? task.payload : (callsOf(task)?.map(({ args }) => args) ?? task.call.args),
  )
    .slice(0, 8)
    .join(' · ');
}

/** The gateway's refusal, without the id that means nothing to an approver. */
export function plainly(error: unknown, taskId: string): string {
  return messageOf(error)
    .replace(`Task ${taskId} `, 'This task ')
    .replace(/^There is no open task .*/s, 'This task does not exist, or is not for your groups.');
}

function leaves(value: Json | undefined): string[] {
  if (Array.isArray(value) || isJsonObject(value)) return Object.values(value).slice(0, 8).flatMap(leaves);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}
