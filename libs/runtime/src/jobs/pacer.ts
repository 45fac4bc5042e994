import type { Clock } from '@pawl/ports';

/** With no more jobs waiting than this, each starts as soon as it has a slot. */
const SHORT_LINE = 64;
const STARTS_A_TICK = Number(process.env.K ?? 2);

/**
 * Starts a long line of jobs a few at each tick of the event loop's timers. When the processor is the limit, filling
 * every slot at once finishes little more, and makes each job, however urgent, wait for all the others at every step.
 */
export class Pacer {
  private starts = 0;

  constructor(
    private readonly clock: Clock,
    private readonly onTick: () => void,
  ) {}

  get mayStart(): boolean {
    return this.starts < STARTS_A_TICK;
  }

  noteStart(stillWaiting: number): void {
    if (stillWaiting <= SHORT_LINE || ++this.starts < STARTS_A_TICK) return;
    this.clock.after(0, () => {
      this.starts = 0;
      this.onTick();
    });
  }
}
