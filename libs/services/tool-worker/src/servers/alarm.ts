import { sleep, type Clock } from '@pawl/ports';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/** Has a piece of work done after each ring. The rings that come while it is under way count as one. */
export class Alarm {
  private rung = false;
  private wake?: () => void;

  constructor(private readonly clock: Clock) {}

  ring(): void {
    this.rung = true;
    this.wake?.();
  }

  /** Runs until the signal aborts. Work that says it is not finished is done again, after a growing pause. */
  async answer(signal: AbortSignal, work: () => Promise<boolean>): Promise<void> {
    signal.addEventListener('abort', () => this.ring());
    let pause = FIRST_PAUSE_MS;
    while (!signal.aborted) {
      if (!this.rung) {
        await new Promise<void>((resolve) => (this.wake = resolve));
        continue;
      }
      this.rung = false;
      if (await work()) pause = FIRST_PAUSE_MS;
      else {
        await this.rest(pause);
        pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
      }
    }
  }

  private async rest(ms: number): Promise<void> {
    const early = new AbortController();
    this.wake = () => early.abort();
    if (!this.rung) await sleep(this.clock, ms, early.signal);
    this.rung = true;
  }
}
