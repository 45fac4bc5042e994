import type { Clock } from '@pawl/ports';
import TinyQueue from 'tinyqueue';

export const EPOCH = Date.UTC(2030, 0, 1);

interface Alarm {
  readonly at: number;
  readonly order: number;
  callback?: () => void;
}

/** Virtual time. It rings one alarm at a time, and lets all that follows from it happen before the next. */
export class Scheduler implements Clock {
  /** How many alarms have rung. */
  steps = 0;
  private time = EPOCH;
  private order = 0;
  private readonly alarms = new TinyQueue<Alarm>([], (a, b) => a.at - b.at || a.order - b.order);

  now(): number {
    return this.time;
  }

  after(ms: number, callback: () => void): () => void {
    const alarm: Alarm = { at: this.time + Math.max(0, Math.ceil(ms)), order: this.order++, callback };
    this.alarms.push(alarm);
    return () => (alarm.callback = undefined);
  }

  /** Lets time pass, but stops early once `steps` has reached the limit. */
  async run(ms: number, stepLimit: number): Promise<void> {
    const end = this.time + ms;
    await Promise.resolve().then(promisesSettled);
    while (this.steps < stepLimit && (this.alarms.peek()?.at ?? Infinity) <= end) {
      const alarm = this.alarms.pop();
      if (!alarm?.callback) continue;
      this.time = alarm.at;
      this.steps++;
      alarm.callback();
      await promisesSettled();
    }
    if (this.steps < stepLimit) this.time = end;
  }
}

/** Node runs a tick that was queued from a promise's callback only when no other such callback is left. */
function promisesSettled(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}

export function delay(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}
