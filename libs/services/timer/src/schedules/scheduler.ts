import { setMaxListeners } from 'node:events';
import type { Timing } from '@pawl/protocol/schedule';
import { Register, type Core, type CoreOf } from '@pawl/runtime';
import { ScheduleRunner } from './schedule-runner.ts';
import { Trimmer } from './trimmer.ts';

/** The schedules of the replica that started last, and since when each has had its timing. */
type Timings = readonly (Timing & { readonly name: string; readonly definedAt: number })[];

const TIMINGS_LOG = 'schedule.timings';

/**
 * Fires the schedules of this process's configuration. Replicas that differ during a rollout each fire their own,
 * and share only how far each schedule has got, so none undoes another's work.
 */
export class Scheduler {
  private readonly timings: Register<Timings>;
  private runners: ScheduleRunner[] = [];

  constructor(private readonly core: CoreOf<typeof ScheduleRunner> & Pick<Core, 'settings'>) {
    const { broker, values, clock } = core;
    this.timings = new Register<Timings>({ journal: broker.journal, values, clock }, TIMINGS_LOG, []);
  }

  /** A schedule that is new, is back after its removal or has another timing begins now, and has missed nothing. */
  async register(): Promise<void> {
    const upSince = this.core.clock.now();
    const schedules = new Map(Object.entries(this.core.settings.schedules ?? {}));
    const timings = await this.timings.update((stored) => {
      const known = new Map(stored.map((timing) => [timing.name, timing]));
      return [...schedules].map(([name, { cron, timeZone }]) => {
        const before = known.get(name);
        const isSame = before?.cron === cron && before.timeZone === timeZone;
        return isSame ? before : { name, cron, timeZone, definedAt: upSince };
      });
    });
    this.runners = timings.flatMap(({ name, definedAt }) => {
      const schedule = schedules.get(name);
      return schedule ? new ScheduleRunner(this.core, name, schedule, { definedAt, upSince }) : [];
    });
    const { head } = await this.timings.read();
    await new Trimmer(this.core.broker.journal, TIMINGS_LOG).trim(head, new AbortController().signal);
  }

  /** Runs until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    setMaxListeners(Infinity, signal);
    await Promise.all(this.runners.map((runner) => runner.run(signal)));
  }
}
