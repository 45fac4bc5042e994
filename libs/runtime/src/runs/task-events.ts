import { taskEvents, type Entry, type Run } from '@pawl/kernel';
import type { Dispatch } from '@pawl/ports';
import { encodeTaskEvent, type Values } from '@pawl/protocol';
import { MACHINES } from './machines.ts';

export const TASK_EVENTS_QUEUE = 'inbox.events';

/** The jobs that send out the task events of one entry. */
export function taskEventJobs(values: Values, before: Run | undefined, entry: Entry): Promise<Dispatch[]> {
  return Promise.all(
    taskEvents(MACHINES, before, entry).map(async (event) => ({
      kind: 'job',
      queue: TASK_EVENTS_QUEUE,
      key: event.id,
      body: await encodeTaskEvent(values, event),
    })),
  );
}
