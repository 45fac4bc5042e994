import type { Schedule } from '@pawl/protocol/schedule';
import type { Random } from '../engine/random.ts';

/** A schedule whose ticks are the multiples of its period, so that the audit needs no cron library. */
export interface Planned extends Pick<Schedule, 'overlap' | 'catchUp'> {
  readonly name: string;
  readonly periodSeconds: number;
}

/** What the operator did and when, for the audit. */
export interface Timeline {
  deployedAt: number;
  /** After the faults, each schedule was seen to have got this far. */
  caughtUpTo: number;
  /** By this time every schedule had been paused. */
  pausedAt: number;
}

/** The first leaves no tick out. Its period keeps the longest outage within the bound of `catchUp: all`. */
export function drawSchedules(random: Random): Planned[] {
  return [
    { name: 'each', periodSeconds: random.pick([5, 6]), overlap: 'allow', catchUp: 'all' },
    {
      name: 'alone',
      periodSeconds: random.pick([2, 3, 10]),
      overlap: 'skip',
      catchUp: random.pick(['latest', 'none', 'all'] as const),
    },
  ];
}

export function configure(planned: readonly Planned[], prompt: string): Record<string, Schedule> {
  return Object.fromEntries(
    planned.map(({ name, periodSeconds, ...policies }) => [
      name,
      {
        cron: `*/${periodSeconds} * * * * *`,
        timeZone: 'UTC',
        type: 'agent:run',
        input: { agentRef: 'reporter', prompt },
        ...policies,
      },
    ]),
  );
}
