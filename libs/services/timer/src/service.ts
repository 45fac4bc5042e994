import type { CoreOf, Service } from '@pawl/runtime';
import { Retention } from './retention/retention.ts';
import { Timers } from './timers.ts';

/** Wakes runs as their timers fall due, and expires old runs where the settings have a retention. */
export function timerService(core: CoreOf<typeof Timers> & CoreOf<typeof Retention>): Service {
  const retention = core.settings.streams && new Retention(core);
  return {
    preparations: [async () => retention?.storeSetting()],
    loops: [(signal) => new Timers(core).run(signal), (signal) => retention?.enforce(signal)],
  };
}
