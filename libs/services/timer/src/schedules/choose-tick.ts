import type { Schedule, Ticks } from '@pawl/protocol/schedule';

/** `catchUp: all` starts at most this many missed ticks: the latest ones. */
export const MOST_CAUGHT_UP = 100;
/** With `catchUp: none`, a tick that could not be claimed for this long is missed. */
export const LATEST_START_MS = 60_000;

/** A time in which a run of the schedule was going. It has no end while the run has none. */
export interface BusyPeriod {
  readonly since: number;
  readonly until: number;
}

export interface Choice {
  /** The tick to start now. */
  readonly start?: number;
  /** The last of the ticks before it that are left out for overlapping. */
  readonly skipped?: number;
  /** A missed tick waits for a run to end. */
  readonly waits?: true;
}

/** The ticks after `through` that still call for a run, oldest first. `upSince` is when this scheduler started. */
export function dueTicks(
  ticks: Ticks,
  catchUp: Schedule['catchUp'],
  { through, upSince, now }: { through: number; upSince: number; now: number },
): number[] {
  const from = catchUp === 'none' ? Math.max(through, upSince, now - LATEST_START_MS) : through;
  return ticks.between(from, now, catchUp === 'all' ? MOST_CAUGHT_UP : 1);
}

/** A tick that fell while a run was going is skipped. One from before that run waits for its end. */
export function chooseTick(due: readonly number[], busy: readonly BusyPeriod[]): Choice {
  const first = due.findIndex((tick) => !busy.some(({ since, until }) => since < tick && tick < until));
  if (first < 0) return { skipped: due.at(-1) };
  if (busy.some(({ until }) => until === Infinity)) return { waits: true };
  return { start: due[first], skipped: due[first - 1] };
}
