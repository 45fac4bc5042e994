import {
  iso,
  PawlError,
  summarize,
  type RunStatus,
  type RunType,
  type RunView,
  type Trace,
} from '@pawl/kernel';
import type { Page } from '@pawl/ports';
import { Ticks, type Schedule } from '@pawl/protocol/schedule';
import pLimit from 'p-limit';
import type { BaseCore } from '../base-core.ts';
import type { Register } from '../journal/register.ts';
import { requireBroker } from '../require-broker.ts';
import { scheduleState, starterOf, type ScheduleState } from '../schedules/schedule-state.ts';
import type { CoreOf } from '../service.ts';
import { RunsApi } from './runs-api.ts';

export interface ScheduleView extends Pick<Schedule, 'cron' | 'timeZone' | 'overlap' | 'catchUp'> {
  readonly name: string;
  readonly type: RunType;
  readonly paused: boolean;
  readonly pausedBy?: string;
  readonly pausedAt?: string;
  /** Absent while it is paused. */
  readonly nextAt?: string;
  readonly lastRun?: {
    readonly id: string;
    /** The time of its tick or its trigger. */
    readonly at: string;
    /** Absent until the run is recorded, and once it has expired. */
    readonly status?: RunStatus;
    readonly triggeredBy?: string;
  };
  /** A tick that is due, and whose start has yet to be accepted. */
  readonly waitingSince?: string;
  /** The last tick that was left out because it overlapped a run. */
  readonly lastSkippedAt?: string;
}

const AT_ONCE = 16;

/** The schedules of this process's configuration. An unknown name is `SCHEDULE_NOT_FOUND`. */
export class SchedulesApi {
  constructor(private readonly core: CoreOf<typeof RunsApi> & Pick<BaseCore, 'settings'>) {}

  /** All of them, by name. */
  async list(): Promise<Page<ScheduleView>> {
    const items = await pLimit(AT_ONCE).map(Object.keys(this.schedules).sort(), async (name) =>
      this.view(name, (await this.stateOf(name).read()).value),
    );
    return { items, next: null };
  }

  async pause(name: string, by: string): Promise<ScheduleView> {
    const paused = { by, at: this.core.clock.now() };
    return this.view(name, await this.stateOf(name).update((state) => ({ paused, ...state })));
  }

  /** The ticks that fell during the pause are not caught up. */
  async resume(name: string): Promise<ScheduleView> {
    const resumed = await this.stateOf(name).update(({ paused, ...state }) =>
      paused ? { ...state, through: Math.max(state.through, this.core.clock.now()) } : state,
    );
    return this.view(name, resumed);
  }

  /** Starts a run now, even if the schedule is paused or busy. It answers and throws as any start does. */
  async trigger(
    name: string,
    { id, by, trace }: { id?: string; by: string; trace?: Trace },
  ): Promise<{ run: RunView; recorded: boolean }> {
    const { type, input, context, priority } = this.schedule(name);
    const started = await new RunsApi(this.core).start(
      { id, type, input, context, priority },
      { startedBy: starterOf(name), trace },
    );
    const at = Date.parse(started.run.createdAt);
    const lastTrigger = { id: started.run.id, at, busySince: at, by };
    await this.stateOf(name).update((state) =>
      state.lastTrigger && (state.lastTrigger.id === lastTrigger.id || state.lastTrigger.at > at)
        ? state
        : { ...state, lastTrigger },
    );
    return started;
  }

  private async view(name: string, state: ScheduleState): Promise<ScheduleView> {
    const { cron, timeZone, type, overlap, catchUp } = this.schedule(name);
    const { paused, lastTick, lastSkippedAt } = state;
    const next = paused ? undefined : new Ticks({ cron, timeZone }).after(this.core.clock.now());
    return {
      name,
      cron,
      timeZone,
      type,
      overlap,
      catchUp,
      paused: paused !== undefined,
      pausedBy: paused?.by,
      pausedAt: isoIfSet(paused?.at),
      nextAt: isoIfSet(next),
      lastRun: await this.lastRun(state),
      waitingSince: isoIfSet(lastTick?.unstarted ? lastTick.at : undefined),
      lastSkippedAt: isoIfSet(lastSkippedAt),
    };
  }

  private async lastRun({ lastTick, lastTrigger }: ScheduleState): Promise<ScheduleView['lastRun']> {
    const last = lastTrigger && lastTrigger.at >= (lastTick?.at ?? 0) ? lastTrigger : lastTick;
    if (!last) return undefined;
    const run = await this.core.runs.load(last.id);
    return {
      id: last.id,
      at: iso(last.at),
      status: run && summarize(run).status,
      triggeredBy: 'by' in last ? last.by : undefined,
    };
  }

  private stateOf(name: string): Register<ScheduleState> {
    const { store, values, clock } = this.core;
    this.schedule(name);
    return scheduleState({ journal: store.journal, values, clock }, name);
  }

  private schedule(name: string): Schedule {
    const schedule = Object.hasOwn(this.schedules, name) ? this.schedules[name] : undefined;
    if (schedule) return schedule;
    throw new PawlError('SCHEDULE_NOT_FOUND', `The configuration has no schedule ${JSON.stringify(name)}.`);
  }

  private get schedules(): Readonly<Record<string, Schedule>> {
    return requireBroker(this.core, 'schedules').settings.schedules ?? {};
  }
}

function isoIfSet(time: number | undefined): string | undefined {
  return time === undefined ? undefined : iso(time);
}
