import type { Clock } from './clock.ts';

/** A clock that stands still between jumps. It holds no real timer. */
export class ManualClock implements Clock {
  private readonly alarms = new Set<{ readonly at: number; readonly callback: () => void }>();

  constructor(private time: number) {}

  now(): number {
    return this.time;
  }

  after(ms: number, callback: () => void): () => void {
    const alarm = { at: this.time + ms, callback };
    this.alarms.add(alarm);
    return () => void this.alarms.delete(alarm);
  }

  /** As when a machine wakes from sleep, each alarm that was missed rings once, late. */
  jumpTo(time: number): void {
    this.time = time;
    const missed = [...this.alarms].filter(({ at }) => at <= time).sort((a, b) => a.at - b.at);
    for (const alarm of missed) if (this.alarms.delete(alarm)) alarm.callback();
  }
}
