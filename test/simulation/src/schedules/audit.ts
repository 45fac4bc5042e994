import { iso } from '@pawl/kernel';
import { skimEntry } from '@pawl/protocol';
import type { Check, Evidence } from '../audit/evidence.ts';
import type { Planned, Timeline } from './plan.ts';

export interface ScheduleEvidence extends Evidence {
  readonly schedules: readonly Planned[];
  readonly timeline: Timeline;
}

/** One creation of a run. An id that is used again after its run expired counts twice. */
interface Started {
  readonly id: string;
  readonly tick: number;
  readonly at: number;
  readonly endedAt: number;
}

export const ONE_RUN_A_TICK = 'each tick starts exactly one run';
export const NO_OVERLAP = 'a schedule that skips has one run at a time';
/** The entry that holds the state, and those that the last trim came too early for. */
const MOST_ENTRIES = 4;

export const SCHEDULE_INVARIANTS: Readonly<Record<string, Check<ScheduleEvidence>>> = {
  [ONE_RUN_A_TICK]: oneRunATick,
  [NO_OVERLAP]: noOverlap,
  "a schedule's state does not grow": stateIsBounded,
};

function* oneRunATick(evidence: ScheduleEvidence): Iterable<string> {
  const { schedules, timeline, witness, trace } = evidence;
  const registration = witness.appends.find(({ log }) => log === 'schedule.timings');
  const definedAt = registration ? skimEntry(registration.bytes).at : timeline.deployedAt;
  for (const { name, periodSeconds, overlap, catchUp } of schedules) {
    const period = periodSeconds * 1000;
    const seen = new Set<number>();
    for (const { id, tick, at } of runsOf(name, evidence)) {
      if (seen.has(tick)) yield `The tick of ${name} at ${iso(tick)} started a second run.`;
      seen.add(tick);
      if (tick % period !== 0 || tick <= timeline.deployedAt || tick > timeline.pausedAt)
        yield `${id} is of no tick that was due.`;
      if (at < tick) yield `${id} started early.`;
      trace.count(at - tick > period ? 'tick that was caught up' : 'tick on time');
      if (witness.hasExpired(id)) trace.count('scheduled run that expired');
    }
    if (![...seen].some((tick) => tick >= timeline.caughtUpTo))
      yield `${name} did not go on after the faults.`;
    if (overlap !== 'allow' || catchUp !== 'all') continue;
    for (
      let tick = (Math.floor(definedAt / period) + 1) * period;
      tick <= timeline.caughtUpTo;
      tick += period
    )
      if (!seen.has(tick)) yield `The tick of ${name} at ${iso(tick)} started no run.`;
  }
}

function* noOverlap(evidence: ScheduleEvidence): Iterable<string> {
  for (const { name } of evidence.schedules.filter(({ overlap }) => overlap === 'skip')) {
    let previous: Started | undefined;
    for (const run of runsOf(name, evidence)) {
      if (previous && run.at < previous.endedAt) yield `${run.id} started while ${previous.id} was going.`;
      previous = run;
    }
  }
}

function* stateIsBounded({ store }: Evidence): Iterable<string> {
  const logs = [...store.journal.stream.values()].map(({ log }) => log);
  for (const log of new Set(logs.filter((each) => each.startsWith('schedule.')))) {
    const { length } = logs.filter((each) => each === log);
    if (length > MOST_ENTRIES) yield `${log} has ${length} entries.`;
  }
}

/** The time that a scheduled run's id names. */
export function tickOf(id: string): number {
  return Date.parse(id.replace(/^.*?-(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)-.*$/, '$1-$2-$3:$4:$5'));
}

function runsOf(name: string, { chronicle }: Evidence): Started[] {
  return chronicle.all
    .filter(({ run }) => run.start.startedBy === `schedule:${name}`)
    .flatMap(({ id, entries, ending }) => {
      const tick = tickOf(id);
      return entries
        .filter(({ events }) => events.some(({ type }) => type === 'run.started'))
        .map(({ at }) => ({ id, tick, at, endedAt: ending?.at ?? Infinity }));
    });
}
