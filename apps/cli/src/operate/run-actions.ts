import type { PawlClient, Run, RunQuery } from '@pawl/client';
import { PawlError } from '@pawl/kernel';
import { hasCode } from '../has-code.ts';

/** What `pawl runs cancel` or `pawl runs retry` does to each run. */
export interface RunAction {
  readonly description: string;
  /** The word with which the result is reported, such as "cancelled". */
  readonly participle: string;
  /** Narrows every filter. */
  readonly only?: RunQuery;
  /** Gives the reason if the run was left as it is. A dry run changes nothing, and gives the same reasons. */
  apply(pawl: PawlClient, id: string, how: { dryRun: boolean; named: boolean }): Promise<string | undefined>;
}

export const RUN_ACTIONS: Record<'cancel' | 'retry', RunAction> = {
  cancel: {
    description: 'cancel runs and their descendants',
    participle: 'cancelled',
    async apply(pawl, id, { dryRun }) {
      const run = await pawl.runs.get(id);
      if (run.endedAt !== undefined) return hadEnded(run);
      if (dryRun) return undefined;
      const descendants = await liveDescendants(pawl, run);
      const after = await pawl.runs.cancel(id);
      // The only reducer may be the one that stops with this command.
      for (const descendant of descendants) await pawl.runs.wait(descendant.id);
      return after.status === 'cancelled' ? undefined : hadEnded(after);
    },
  },

  retry: {
    description: 'make the incidents of runs and their descendants try again now',
    participle: 'retried',
    only: { incident: true },
    async apply(pawl, id, { dryRun, named }) {
      try {
        await (dryRun ? expectIncident(pawl, id) : pawl.runs.retry(id));
        return undefined;
      } catch (error) {
        if (named || !hasCode(error, 'NO_INCIDENT')) throw error;
        return 'has no incident any more';
      }
    },
  },
};

function hadEnded({ status }: Run): string {
  return status === 'cancelled' ? 'was already cancelled' : `had already ${status}`;
}

async function expectIncident(pawl: PawlClient, id: string): Promise<void> {
  const run = await pawl.runs.get(id);
  if (run.incident ?? (await liveDescendants(pawl, run)).some(({ incident }) => incident)) return;
  throw new PawlError('NO_INCIDENT', `Run ${id} has no incident to retry.`);
}

async function liveDescendants(pawl: PawlClient, { waitingOn }: Run): Promise<Run[]> {
  const descendants: Run[] = [];
  for (const id of waitingOn?.children ?? []) {
    try {
      const child = await pawl.runs.get(id);
      descendants.push(child, ...(await liveDescendants(pawl, child)));
    } catch (error) {
      // A child that has yet to start has no incident, and is cancelled as it starts.
      if (!hasCode(error, 'RUN_NOT_FOUND')) throw error;
    }
  }
  return descendants;
}
