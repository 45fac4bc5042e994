import { basisOf, foldEntry, taskEvents, type Entry, type Run } from '@pawl/kernel';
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

/** The same jobs for each of a run's entries from a time on. An event that is sent again keeps its id. */
export async function taskEventJobsSince(
  values: Values,
  entries: readonly Entry[],
  since: number,
): Promise<Dispatch[]> {
  const jobs: Dispatch[] = [];
  let run: Run | undefined;
  for (const entry of entries) {
    if (entry.at >= since) jobs.push(...(await taskEventJobs(values, basisOf(entry, run), entry)));
    run = foldEntry(MACHINES, run, entry);
  }
  return jobs;
}
