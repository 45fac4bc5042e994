import type { StartRequest } from '@pawl/kernel';
import { Cron } from 'croner';

export { parseStart, startSchema } from './requests.ts';

/** Short enough to leave room for a time and a UUID in the id of a run. */
export const SCHEDULE_NAME = /^[A-Za-z0-9][\w-]{0,63}$/;

export const OVERLAPS = ['skip', 'allow'] as const;
export const CATCH_UPS = ['latest', 'none', 'all'] as const;

/** When a schedule's ticks fall. */
export interface Timing {
  readonly cron: string;
  readonly timeZone: string;
}

/** One entry of `schedules` in the configuration. */
export interface Schedule extends Timing, Pick<StartRequest, 'type' | 'input' | 'context' | 'priority'> {
  readonly overlap: (typeof OVERLAPS)[number];
  readonly catchUp: (typeof CATCH_UPS)[number];
}

const SECOND_MS = 1000;

/** The ticks of a cron expression, in milliseconds since the epoch. It reads no clock and sets no timer. */
export class Ticks {
  private readonly cron: Cron;

  /** Throws for an expression that cannot be read. */
  constructor({ cron, timeZone }: Timing) {
    // With this rule `0 2,14 * * *` runs twice on every day, also when the clocks skip or repeat 02:00.
    this.cron = new Cron(cron, { timezone: timeZone, mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard' });
  }

  /** The first tick after a time, if there is one. */
  after(time: number): number | undefined {
    return this.cron.nextRun(new Date(time))?.getTime();
  }

  /** The last `most` ticks that are after `from` and no later than `to`, oldest first. Its cost is bounded by `most`. */
  between(from: number, to: number, most: number): number[] {
    const first = this.after(from);
    if (first === undefined || first > to) return [];
    if ((this.after(first) ?? Infinity) > to) return [first];
    const nextSecond = (Math.floor(to / SECOND_MS) + 1) * SECOND_MS;
    return this.cron
      .previousRuns(most, new Date(nextSecond))
      .map((date) => date.getTime())
      .filter((tick) => tick > from)
      .reverse();
  }
}
