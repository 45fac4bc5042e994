import type { Task, User } from '@pawl/client';
import { useState } from 'react';
import { optionsFor } from './choices.ts';

export interface Place {
  /** The open task, while the list has it. */
  readonly listed?: Task;
  readonly previous?: Task;
  readonly next?: Task;
  /** Where to go after a decision: onwards, then from the top, and first to what the person can decide. */
  readonly upcoming?: Task;
}

/** The person's place in a list that is oldest first. It is kept when their task leaves the list. */
export function usePlace(tasks: readonly Task[], id: string | undefined, user: User): Place {
  const listed = tasks.find((task) => task.id === id);
  const [last, remember] = useState(listed);
  if (listed && listed.id !== last?.id) remember(listed);

  const since = last && last.id === id ? last.createdAt : '';
  const before = listed
    ? tasks.slice(0, tasks.indexOf(listed))
    : tasks.filter(({ createdAt }) => createdAt < since);
  const after = tasks.slice(before.length + (listed ? 1 : 0));
  const others = [...after, ...before];
  return {
    listed,
    previous: before.at(-1) ?? tasks[0],
    next: after[0] ?? (listed ? undefined : before.at(-1)),
    upcoming: others.find((task) => optionsFor(task, user).limit === undefined) ?? others[0],
  };
}
