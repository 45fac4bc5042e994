import type { TaskEvent } from '@pawl/kernel';
import type { Values } from './values.ts';
import { readable, wire } from './wire.ts';

/** The signal by which the inbox tells gateways of each task event. Its body is the event's job. */
export const TASKS_TOPIC = 'tasks';

export async function encodeTaskEvent(values: Values, event: TaskEvent): Promise<Uint8Array> {
  return wire.TaskEventJob.encode({ event: await values.encode(event.task.runId, event) }).finish();
}

export async function decodeTaskEvent(values: Values, bytes: Uint8Array): Promise<TaskEvent> {
  const { event } = readable('a task event', () => wire.TaskEventJob.decode(bytes));
  return (await values.decode(event)) as TaskEvent;
}
