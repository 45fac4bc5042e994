import type { Clock } from '@pawl/ports';
import { FairQueue, type Waiter } from '../jobs/fair-queue.ts';

/** One call's place in a line. `since` is when its run asked for it. */
export type Place = Waiter;

/** The calls of one worker that wait for the same limits. They take fair turns, and only the next ever asks for room. */
export class Line {
  /** When a call was last given room. */
  servedAt = 0;
  private readonly places = new FairQueue<Place>();
  private readonly sleepers = new Map<Place, Set<() => void>>();
  /** When the next call should ask again. */
  private dueAt = 0;
  private cancelAlarm?: () => void;

  constructor(
    readonly queue: string,
    private readonly clock: Clock,
    /** The meters whose room it waits for. */
    readonly meters: readonly string[] = [],
  ) {}

  get length(): number {
    return this.places.size;
  }

  /** Whether nobody is ahead of this call, be it in the line or not. */
  isNext(place: Place): boolean {
    return (this.places.peek() ?? place) === place;
  }

  join(place: Place): void {
    if (this.sleepers.has(place)) return;
    this.sleepers.set(place, new Set());
    this.places.add(place);
  }

  /** The call has been given room, which uses up its turn. */
  serve(place: Place): void {
    this.servedAt = this.clock.now();
    this.remove(place, () => this.places.serve(place));
  }

  leave(place: Place): void {
    this.remove(place, () => this.places.delete(place));
  }

  /** Resolves when the call is next and due, when it has left, or when the signal aborts. */
  sleep(place: Place, signal: AbortSignal): Promise<void> {
    const sleepers = this.sleepers.get(place);
    const due = this.isNext(place) && this.dueAt <= this.clock.now();
    if (!sleepers || due || signal.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        sleepers.delete(wake);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      sleepers.add(wake);
      signal.addEventListener('abort', wake);
    });
  }

  askIn(ms: number): void {
    this.cancelAlarm?.();
    this.dueAt = ms > 0 ? this.clock.now() + ms : 0;
    if (ms > 0) this.cancelAlarm = this.clock.after(ms, () => this.askIn(0));
    else this.wake(this.places.peek());
  }

  /** Wakes the call if it sleeps, and whichever call is next because of this. */
  private remove(place: Place, takeOut: () => void): void {
    if (!this.sleepers.has(place)) return;
    const first = this.places.peek();
    this.wake(place);
    this.sleepers.delete(place);
    takeOut();
    if (this.places.peek() !== first) this.askIn(0);
  }

  private wake(place: Place | undefined): void {
    for (const wake of (place && this.sleepers.get(place)) ?? []) wake();
  }
}
