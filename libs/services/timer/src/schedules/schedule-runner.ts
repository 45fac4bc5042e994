import { messageOf, PawlError, summarize } from '@pawl/kernel';
import { repeatUntilAborted, sleep, Unavailable } from '@pawl/ports';
import { Ticks, type Schedule } from '@pawl/protocol/schedule';
import {
  markTickStarted,
  newTickRunId,
  queuedStartOf,
  RunsApi,
  scheduleState,
  starterOf,
  type Core,
  type CoreOf,
  type Register,
  type ScheduledRun,
  type ScheduleState,
} from '@pawl/runtime';
import { chooseTick, dueTicks, type BusyPeriod } from './choose-tick.ts';
import { Trimmer } from './trimmer.ts';

const RETRY_MS = 1000;
/** Waking this often bounds the lateness after the machine has slept, or another replica died with a tick in hand. */
const LONGEST_WAIT_MS = 30_000;
/** A queued start may be with a reducer that died. A few copies get past that, and cannot flood a queue that nobody takes. */
const MOST_QUEUED_COPIES = 3;

/** Starts the runs of one schedule. Every replica has one, and the schedule's stored state decides between them. */
export class ScheduleRunner {
  private readonly ticks: Ticks;
  private readonly store: Parameters<typeof scheduleState>[0];
  private readonly state: Register<ScheduleState>;
  private readonly trimmer: Trimmer;
  private sending?: { readonly id: string; copies: number; hasWarned: boolean };

  constructor(
    private readonly core: CoreOf<typeof RunsApi> & Pick<Core, 'broker' | 'log'>,
    private readonly name: string,
    private readonly schedule: Schedule,
    /** When the schedule got this timing, and when this process started. */
    private readonly times: { readonly definedAt: number; readonly upSince: number },
  ) {
    const { broker, values, clock } = core;
    this.ticks = new Ticks(schedule);
    this.store = { journal: broker.journal, values, clock };
    this.state = scheduleState(this.store, name);
    this.trimmer = new Trimmer(broker.journal, this.state.log);
  }

  /** Runs until the signal aborts. */
  run(signal: AbortSignal): Promise<void> {
    const { clock } = this.core;
    const onFailure = { failure: `The schedule ${this.name} is held up.`, retryMs: RETRY_MS };
    return repeatUntilAborted(this.core, signal, onFailure, async () => {
      const wait = (await this.step(signal)) - clock.now();
      if (wait > 0) await sleep(clock, Math.min(wait, LONGEST_WAIT_MS), signal);
    });
  }

  /** Does the next thing that is due, and gives the time of the next step. */
  private async step(signal: AbortSignal): Promise<number> {
    const { value: state, head } = await this.state.read();
    const now = this.core.clock.now();
    const { paused, lastTick } = state;
    if (lastTick?.unstarted) {
      const { id } = lastTick;
      if ((await this.core.runs.load(id)) ?? (!paused && (await this.send(id)))) {
        await markTickStarted(this.store, id);
        return now;
      }
      if (!paused) return now + RETRY_MS;
    }

    const through = Math.max(state.through, this.times.definedAt);
    const due = paused ? [] : dueTicks(this.ticks, this.schedule.catchUp, { ...this.times, through, now });
    const choice = due.length > 0 ? chooseTick(due, await this.busyPeriods(state)) : {};
    const settled = choice.start ?? choice.skipped;
    if (settled !== undefined) {
      const isWritten = await this.state.write(head, {
        ...state,
        through: settled,
        lastSkippedAt: choice.skipped ?? state.lastSkippedAt,
        lastTick: choice.start === undefined ? lastTick : this.claim(choice.start, lastTick, now),
      });
      // A cluster can refuse a write for another that is not readable yet, so the loser does not look again at once.
      return isWritten ? now : now + RETRY_MS / 10;
    }
    await this.trimmer.trim(head, signal);
    return choice.waits ? now + RETRY_MS : (this.ticks.after(now) ?? Infinity);
  }

  private claim(tick: number, previous: ScheduledRun | undefined, now: number): ScheduleState['lastTick'] {
    const busySince = previous && tick <= previous.busySince ? previous.busySince : now;
    return { id: newTickRunId(this.name, tick), at: tick, busySince, unstarted: true };
  }

  private async busyPeriods({ lastTick, lastTrigger }: ScheduleState): Promise<BusyPeriod[]> {
    if (this.schedule.overlap === 'allow') return [];
    const periods: BusyPeriod[] = [];
    if (lastTrigger && (await queuedStartOf(this.core, lastTrigger.id)))
      periods.push({ since: lastTrigger.busySince, until: Infinity });
    for (const { id, busySince } of [lastTick, lastTrigger].filter((each) => each !== undefined)) {
      const run = await this.core.runs.load(id);
      if (!run) continue;
      const { endedAt } = summarize(run);
      periods.push({ since: busySince, until: endedAt === undefined ? Infinity : Date.parse(endedAt) });
    }
    return periods;
  }

  /** Sends a claimed tick's start as any caller would, and says whether its run has been created. */
  private async send(id: string): Promise<boolean> {
    const { type, input, context, priority } = this.schedule;
    if (this.sending?.id !== id) this.sending = { id, copies: 0, hasWarned: false };
    const { sending } = this;
    if (sending.copies >= MOST_QUEUED_COPIES && (await queuedStartOf(this.core, id))) return false;
    try {
      const request = { id, type, input, context, priority };
      const { recorded } = await new RunsApi(this.core).start(request, starterOf(this.name));
      sending.copies++;
      return recorded;
    } catch (error) {
      if (!(error instanceof PawlError) || error instanceof Unavailable) throw error;
      // A replica with another configuration came first, or the run has come and gone.
      if (error.code === 'RUN_ID_CONFLICT') return true;
      if (!sending.hasWarned) {
        const fields = { schedule: this.name, runId: id, error: messageOf(error) };
        this.core.log.warn(fields, 'A scheduled start was refused, and will be tried until it is accepted.');
      }
      sending.hasWarned = true;
      return false;
    }
  }
}
