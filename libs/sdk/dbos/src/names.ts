// These are in the database, so a release that changed one would lose the runs of earlier ones.

export const WORKFLOW = 'pawl.run';
export const QUEUE = 'pawl';
export const TOPIC = 'pawl';
/** The `application_name` of one connection of each process that carries runs. */
export const CARRIER = 'pawl carrier';

/** The prefix keeps a run apart from an application's workflow that lends it its own id. */
export function workflowIdOf(runId: string): string {
  return `pawl:${runId}`;
}
