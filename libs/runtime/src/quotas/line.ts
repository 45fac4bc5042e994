import { randomUUID } from 'node:crypto';
import type { Clock } from '@pawl/ports';

/** One call's place in a line. */
export interface Place {
  /** When its run asked for it. */
  readonly since: number;
}

/** The calls of one worker that wait for the same limits, oldest first. Only the first ever asks for room. */
export class Line {
  /** Identifies this line in the shared meters, where its first call competes with those of other workers. */
  readonly ticketId = randomUUID();
  private readonly places: Place[] = [];
  private readonly sleepers = new Map<Place, Set<() => void>>();
  /** When the first call should ask again. */
  private dueAt = 0;
  private cancelAlarm?: () => void;
  /** Counts the notices that room has come free. A call that was refused while one arrived asks again at once. */
  roomNotices = 0;

  constructor(
    readonly queue: string,
    private readonly clock: Clock,
  ) {}

  get length(): number {
    return this.places.length;
  }

  /** Whether nobody is ahead of this call, be it in the line or not. */
  isNext(place: Place): boolean {
    const [first] = this.places;
    return !first || first === place || place.since < first.since;
  }

  join(place: Place): void {
    if (this.sleepers.has(place)) return;
    this.sleepers.set(place, new Set());
    this.places.splice(this.places.findLastIndex(({ since }) => since <= place.since) + 1, 0, place);
  }

  /** Wakes the call if it sleeps, and the next one if it was first. */
  leave(place: Place): void {
    if (!this.sleepers.has(place)) return;
    const index = this.places.indexOf(place);
    this.wake(place);
    this.places.splice(index, 1);
    this.sleepers.delete(place);
    if (index === 0) this.askIn(0);
  }

  /** Resolves when the call is first and due, when it has left, or when the signal aborts. */
  sleep(place: Place, signal: AbortSignal): Promise<void> {
    const sleepers = this.sleepers.get(place);
    const due = this.places[0] === place && this.dueAt <= this.clock.now();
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
    else if (this.places[0]) this.wake(this.places[0]);
  }

  notifyOfRoom(): void {
    this.roomNotices++;
    this.askIn(0);
  }

  private wake(place: Place): void {
    for (const wake of this.sleepers.get(place) ?? []) wake();
  }
}
