import type { Dispatch } from '@pawl/broker';
import { basisOf, evolve, taskEvents, type Entry, type Input, type Run, type TaskEvent } from '@pawl/kernel';
import { encodeTaskEvent, type Values } from '@pawl/protocol';
import { MACHINES } from './machines.ts';

export const TASK_EVENTS_QUEUE = 'inbox.events';

/** The jobs that send out the task events of one entry. */
export function taskEventJobs(values: Values, before: Run | undefined, entry: Entry): Promise<Dispatch[]> {
  return jobsFor(values, taskEvents(MACHINES, before, entry));
}

/**
 * Those that an earlier delivery of an input may have died without queueing. A run's state does not say which
 * events went out, and to repeat them all would flood people, so the input's own entries are looked up.
 */
export function missedTaskEventJobs(
  values: Values,
  entries: readonly Entry[],
  input: Pick<Input, 'type'>,
): Promise<Dispatch[]> {
  const missed: TaskEvent[] = [];
  let run: Run | undefined;
  for (const entry of entries) {
    run = basisOf(entry, run);
    if (identityOf(entry.input as Input) === identityOf(input))
      missed.push(...taskEvents(MACHINES, run, entry));
    run = evolve(MACHINES, run, entry.events, entry.at);
  }
  return jobsFor(values, missed);
}

/** What stays the same when a job is delivered again. */
function identityOf(input: Pick<Input, 'type'>): string {
  const { effectId, attempt, by, validUntil, start } = input as unknown as Record<
    string,
    { id?: string } | undefined
  >;
  return JSON.stringify([input.type, effectId, attempt, by, validUntil, start?.id]);
}

function jobsFor(values: Values, events: readonly TaskEvent[]): Promise<Dispatch[]> {
  return Promise.all(
    events.map(async (event) => ({
      kind: 'job',
      queue: TASK_EVENTS_QUEUE,
      key: event.id,
      body: await encodeTaskEvent(values, event),
    })),
  );
}
