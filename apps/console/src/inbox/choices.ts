import type { Task, User } from '@pawl/client';
import { isToStarter } from '@pawl/kernel';
import { hasRole } from '../session/user.ts';
import { listed } from '../ui/format.ts';
import { circumstanceOf, goesOnIfRejected, type Circumstance } from './wording.ts';

/** One way to decide a task. Each is confirmed in a second step, which says what will follow. */
export interface Choice {
  readonly label: string;
  readonly shortcut: string;
  readonly action: 'approve' | 'reject' | 'revise' | 'reply';
  /** What the person fills in before confirming. */
  readonly asks?: 'args' | 'value';
  readonly style?: 'primary' | 'danger';
  readonly consequence: string;
  readonly confirm: string;
  readonly done: string;
}

const APPROVE = {
  label: 'Approve',
  shortcut: 'a',
  action: 'approve',
  style: 'primary',
  confirm: 'Yes, approve',
  done: 'Approved',
} as const;
const REJECT = {
  label: 'Reject',
  shortcut: 'r',
  action: 'reject',
  style: 'danger',
  confirm: 'Yes, reject',
  done: 'Rejected',
} as const;

const CHOICES: Record<Circumstance, readonly Choice[]> = {
  before: [
    { ...APPROVE, consequence: 'The agent will do this now, exactly as shown.' },
    {
      label: 'Edit',
      shortcut: 'e',
      action: 'approve',
      asks: 'args',
      consequence: 'The agent will do this with your changes, and is told of them.',
      confirm: 'Approve with changes',
      done: 'Approved with changes',
    },
    {
      label: 'Send back',
      shortcut: 's',
      action: 'revise',
      consequence: 'This will not happen. The agent reads your comment and tries again.',
      confirm: 'Yes, send back',
      done: 'Sent back',
    },
    { ...REJECT, consequence: 'This will not happen, and the agent stops for good.' },
  ],
  after: [
    { ...APPROVE, consequence: 'The agent will carry on.' },
    { ...REJECT, consequence: 'The agent stops for good. What it has done is not undone.' },
  ],
  'unknown-outcome': [
    {
      label: 'It happened',
      shortcut: 'h',
      action: 'reply',
      asks: 'value',
      consequence: 'It will not be done again. The agent carries on with the result that you give.',
      confirm: 'Record the result',
      done: 'Result recorded',
    },
    {
      label: 'Do it again',
      shortcut: 'd',
      action: 'approve',
      consequence: 'If it did happen the first time, it will happen twice.',
      confirm: 'Yes, do it again',
      done: 'Tried again',
    },
    {
      ...REJECT,
      label: 'Mark as failed',
      consequence: 'It will not be done again. The agent is told that it failed.',
      confirm: 'Yes, mark as failed',
      done: 'Marked as failed',
    },
  ],
  input: [
    {
      label: 'Answer',
      shortcut: 'a',
      action: 'reply',
      asks: 'value',
      style: 'primary',
      consequence: 'The work carries on with your answer.',
      confirm: 'Send the answer',
      done: 'Answered',
    },
  ],
};

/** Each choice is made once, since the open one is known by its identity. */
const CHOICES_IF_IT_GOES_ON: Partial<typeof CHOICES> = {
  before: withRejection(CHOICES.before, 'This will not happen. The agent reads your comment and carries on.'),
  after: withRejection(
    CHOICES.after,
    'The agent reads your comment and carries on. What it has done is not undone.',
  ),
};

function withRejection(choices: readonly Choice[], consequence: string): Choice[] {
  return choices.map((choice) => (choice.action === 'reject' ? { ...choice, consequence } : choice));
}

export interface Options {
  readonly choices: readonly Choice[];
  /** Why some or all choices are missing. */
  readonly limit?: string;
}

/** Leaves out what the inbox would refuse from this person. */
export function optionsFor(task: Task, user: User): Options {
  const circumstance = circumstanceOf(task);
  const choices =
    (goesOnIfRejected(task) ? CHOICES_IF_IT_GOES_ON[circumstance] : undefined) ?? CHOICES[circumstance];
  if (!isAddressed(task, user)) {
    return { choices: [], limit: `Only people in ${listed(task.groups, 'disjunction')} can decide this.` };
  }
  if ((task.claimedBy ?? user.name) !== user.name) {
    return {
      choices: [],
      limit: `${task.claimedBy ?? ''} has claimed this, so only they can decide it for now.`,
    };
  }
  if (task.approvalsRequired !== undefined && task.startedBy === user.name) {
    const limit = 'You started this run, so others must approve it.';
    return { choices: choices.filter(({ action }) => action !== 'approve'), limit };
  }
  if (task.approvals.some(({ by }) => by === user.name)) {
    const limit = 'You have approved this. It now needs someone else.';
    return { choices: choices.filter(({ action, asks }) => action !== 'approve' || asks), limit };
  }
  return { choices };
}

export function isAddressed(task: Task, user: User): boolean {
  if (isToStarter(task) && (hasRole(user, 'admin') || task.startedBy === user.name)) return true;
  return user.groups?.some((group) => task.groups.includes(group)) ?? true;
}

/** How many more people must approve after this choice. An edit starts the count again. */
export function stillNeeded({ approvals, approvalsRequired = 1 }: Task, { action, asks }: Choice): number {
  return action === 'approve' ? approvalsRequired - 1 - (asks ? 0 : approvals.length) : 0;
}
