import { randomUUID } from 'node:crypto';

// These are in the database, so a release that changed one would lose the runs of earlier ones.

export const WORKFLOW = 'pawl.run';
export const QUEUE = 'pawl';
export const TOPIC = 'pawl';
/** The `application_name` of one connection of each process that executes the runs' workflows. */
export const RUNNER_CONNECTION = 'pawl carrier';

/** Matches what `newExecutorId` gives, in SQL too. */
export const EXECUTOR_ID_PATTERN = '^pawl-[0-9a-f-]{36}$';

/** With an id of its own, a process does not take the runs of another that is alive. */
export function newExecutorId(): string {
  return `pawl-${randomUUID()}`;
}

/** An application's workflow may give a run its own id, and the prefix keeps the two workflows apart. */
export function workflowIdOf(runId: string): string {
  return `pawl:${runId}`;
}
