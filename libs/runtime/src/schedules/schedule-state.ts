import { createHash, randomUUID } from 'node:crypto';
import { iso, type Start } from '@pawl/kernel';
import type { Store } from '../journal/ledger.ts';
import { Register } from '../journal/register.ts';

// A tick is claimed by writing its run's id into the schedule's state, marked as unstarted. Anyone may then send the
// start, any number of times. It gives one run, because the run is created only while the mark is there, and the
// mark is taken off before the run is deleted.

export interface ScheduledRun {
  readonly id: string;
  /** The time of its tick or its trigger. */
  readonly at: number;
  /** Ticks between this time and the run's end overlap it. Runs that catch up one after another share the first's. */
  readonly busySince: number;
}

/** All that is stored of a schedule. Its size is fixed, and what it starts is known only to the configuration. */
export interface ScheduleState {
  /** No tick up to this time is due any more. */
  readonly through: number;
  readonly paused?: { readonly by: string; readonly at: number };
  readonly lastTick?: ScheduledRun & { readonly unstarted: boolean };
  readonly lastTrigger?: ScheduledRun & { readonly by: string };
  /** The last tick that was left out because it overlapped a run. */
  readonly lastSkippedAt?: number;
}

const TICK_RUN_ID = /^(?<name>.+)-\d{8}T\d{6}Z-[\da-f-]{36}$/;

/** The log is named by a hash, which the journal keeps apart from the entries of a run with the same id. */
export function scheduleState(store: Store, name: string): Register<ScheduleState> {
  const log = `schedule.${createHash('sha256').update(name).digest('base64url')}`;
  return new Register<ScheduleState>(store, log, { through: 0 });
}

/** The `startedBy` of a schedule's runs. */
export function starterOf(name: string): string {
  return `schedule:${name}`;
}

/** The random part keeps a caller from taking the id first. */
export function newTickRunId(name: string, tick: number): string {
  return `${name}-${iso(tick).replace(/[-:]|\.\d+/g, '')}-${randomUUID()}`;
}

/** Whether this is a late copy of a tick's start, whose run has been created already. Other starts cost no read. */
export async function isSpentTick(store: Store, { id, startedBy }: Start): Promise<boolean> {
  const name = TICK_RUN_ID.exec(id)?.groups?.name;
  if (name === undefined || startedBy !== starterOf(name)) return false;
  const { lastTick } = (await scheduleState(store, name).read()).value;
  return lastTick?.id !== id || !lastTick.unstarted;
}

/** Records that a run has been created, if it is a tick's. Whoever deletes a run calls this first. */
export async function markTickStarted(store: Store, runId: string): Promise<void> {
  const name = TICK_RUN_ID.exec(runId)?.groups?.name;
  if (name === undefined) return;
  await scheduleState(store, name).update((state) =>
    state.lastTick?.id === runId ? { ...state, lastTick: { ...state.lastTick, unstarted: false } } : state,
  );
}
