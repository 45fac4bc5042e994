import type { Entry } from './event.ts';
import type { Machines } from './machine.ts';
import type { Run } from './run.ts';

/** Loading a run folds about this many events at most. */
const EVENTS_BETWEEN = 2000;
const CLOSED_TASKS_KEPT = 100;

/**
 * What the run's next entry should begin with, so that the entries before it are no longer needed.
 * Whoever stores it must first note the ids of the run's signals and commands, since a snapshot forgets those.
 */
export function dueSnapshot(machines: Machines, run: Run, eventsBetween = EVENTS_BETWEEN): Run | undefined {
  if (!machines[run.start.type].bounded || run.seq - run.snapshotSeq < eventsBetween) return undefined;
  return {
    ...run,
    snapshotSeq: run.seq,
    abandoned: [],
    signals: undefined,
    commands: undefined,
    closedTasks: run.closedTasks.slice(-CLOSED_TASKS_KEPT),
  };
}

/** The state on which an entry was decided: its snapshot if it has one, and otherwise the run as folded so far. */
export function basisOf({ snapshot }: Pick<Entry, 'snapshot'>, run: Run | undefined): Run | undefined {
  return snapshot ? { ...(snapshot as Run), children: runningChildren(snapshot as Run) } : run;
}

/** The children that had ended before this snapshot, and that later entries therefore do not mention. */
export function childrenBefore(snapshot: NonNullable<Entry['snapshot']>): string[] {
  const running = new Set(runningChildren(snapshot as Run));
  return (snapshot as Run).children.filter((id) => !running.has(id));
}

function runningChildren({ pending }: Run): string[] {
  return pending.flatMap(({ kind, id }) => (kind === 'child' ? id : []));
}
