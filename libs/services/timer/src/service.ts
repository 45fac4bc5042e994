import type { CoreOf, Service } from '@pawl/runtime';
import { Eraser } from './erasure/eraser.ts';
import { Retention } from './retention/retention.ts';
import { Scheduler } from './schedules/scheduler.ts';
import { Timers } from './timers.ts';

type TimerCore = CoreOf<typeof Timers> &
  CoreOf<typeof Retention> &
  CoreOf<typeof Scheduler> &
  CoreOf<typeof Eraser>;

/** Wakes runs as their timers fall due, fires schedules, and expires and erases runs where the settings have a retention. */
export function timerService(core: TimerCore, { firesSchedules = true } = {}): Service {
  const retention = core.settings.streams && new Retention(core);
  const scheduler = firesSchedules ? new Scheduler(core) : undefined;
  const eraser = retention && new Eraser(core);
  return {
    preparations: [async () => retention?.storeSetting(), async () => scheduler?.register()],
    loops: [
      (signal) => new Timers(core).run(signal),
      (signal) => retention?.enforce(signal),
      (signal) => eraser?.run(signal),
      (signal) => scheduler?.run(signal),
    ],
  };
}
