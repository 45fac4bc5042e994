import type { Dispatch, JobDispatch } from './dispatch.ts';
import type { Job, QueueName, Source } from './queues.ts';

/** The name under which the fleet shows the entries that wait for the relay. `Queues.backlogs` knows it too. */
export const RELAY_QUEUE = 'reducer.relay';

/**
 * For a store that cannot write to its journal and its queues in one transaction. It keeps each entry's dispatches
 * inside the entry, and the reducers' relay hands them on.
 */
export interface RelayPort {
  /** The committed entries whose dispatches have yet to be handed on. */
  readonly source: Source<RelayJob>;
  /** The `direct` jobs of a queue, which are read from their entries and never reach the queue itself. */
  directSource(queue: QueueName): Source;
  /**
   * Sets up, or restores, what delivers entries, and saves how far that has got. A reducer calls it before it takes
   * any job, and then every few seconds. It gives the loss that has to be made good, if there is one.
   */
  maintain(): Promise<Loss | undefined>;
}

export interface RelayJob extends Job {
  /** The entry's log, if the store can tell. */
  readonly log?: string;
  dispatches(): Promise<Dispatch[]>;
}

/** Jobs or timers may be missing: a queue was lost, or the store was last used by a release that had no relay. */
export interface Loss {
  /** The journal's sequence when the loss was noticed. Runs that began later lack nothing. */
  readonly through: number;
  /** At an upgrade, the time from which an entry may have been appended and never dispatched. */
  readonly since?: number;
  /** Whether a job of this queue may be missing. */
  affects(queue: QueueName): boolean;
  /** Whether another reducer has made it good meanwhile. */
  isRecovered(): Promise<boolean>;
  markRecovered(): Promise<void>;
}

/** The dispatches that must outlast a crash. Signals are sent by whoever commits, and may be lost. */
export function durableOf(dispatches: readonly Dispatch[]): Dispatch[] {
  return dispatches.filter(({ kind }) => kind !== 'signal');
}

/** The job that an entry itself can stand for: a `direct` one, if the entry sets nothing else going. */
export function soleDirectJob([first, second]: readonly Dispatch[]): JobDispatch | undefined {
  return first?.kind === 'job' && first.direct && !second ? first : undefined;
}
