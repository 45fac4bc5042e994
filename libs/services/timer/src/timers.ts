import { repeatUntilAborted, sleep, type TimerChange } from '@pawl/ports';
import { parseAttemptKey, type Core } from '@pawl/runtime';
import { TimerHeap } from './timer-heap.ts';

const RETRY_MS = 500;
/** Waking this often bounds the lateness after the system clock is set, or the machine has slept. */
const LONGEST_WAIT_MS = 5000;
const BATCH = 256;

/** Holds every timer in memory and wakes runs as they fall due. Replicas may both fire one: that is harmless. */
export class Timers {
  private readonly heap = new TimerHeap();
  private nap?: { readonly until: number; readonly alarm: AbortController };

  constructor(private readonly core: Pick<Core, 'broker' | 'jobs' | 'clock' | 'log' | 'observer'>) {}

  /** Runs until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.nap?.alarm.abort());
    const onFailure = { failure: 'Timers are held up.', retryMs: RETRY_MS };
    await Promise.all([
      repeatUntilAborted(this.core, signal, onFailure, () => this.load(signal)),
      repeatUntilAborted(this.core, signal, onFailure, () => this.fireOrNap()),
    ]);
  }

  private async load(signal: AbortSignal): Promise<void> {
    for await (const { key, dueAt } of this.core.broker.watchTimers(signal)) {
      this.heap.set(key, dueAt);
      if (this.nap && dueAt !== undefined && dueAt < this.nap.until) this.nap.alarm.abort();
    }
  }

  private async fireOrNap(): Promise<void> {
    const { clock } = this.core;
    const now = clock.now();
    const due = this.heap.takeDue(now, BATCH);
    if (due.length > 0) return this.fire(due);

    this.nap = {
      until: Math.min(this.heap.next() ?? Infinity, now + LONGEST_WAIT_MS),
      alarm: new AbortController(),
    };
    await sleep(clock, this.nap.until - now, this.nap.alarm.signal);
  }

  /** A record goes only after its input is durable. */
  private async fire(due: readonly Required<TimerChange>[]): Promise<void> {
    const { broker, jobs, observer } = this.core;
    try {
      const attempts = due.flatMap(({ key }) => parseAttemptKey(key) ?? []);
      await broker.dispatch(await Promise.all(attempts.map((attempt) => jobs.wake(attempt))));
      for (const { key, dueAt } of due) observer.fired(key, dueAt);
      await broker.dispatch(due.map(({ key }) => ({ kind: 'timer', key })));
    } catch (error) {
      for (const { key, dueAt } of due) this.heap.set(key, dueAt);
      throw error;
    }
  }
}
