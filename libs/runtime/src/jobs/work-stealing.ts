import type { Clock, Signals } from '@pawl/ports';

/** A job that waits for less than this is not worth moving. */
const OFFER_AFTER_MS = 500;

/** One process's part in its queues. */
export interface Taker {
  /** Whether it holds jobs of this queue that wait for a slot. */
  hasSurplus(queue: string): boolean;
  hasFreeSlot(): boolean;
  /** Gives half of its waiting jobs back to the queue. */
  shed(queue: string): void;
}

/**
 * Evens out the jobs that replicas have read ahead. One that has jobs waiting says so, one with nothing to do answers,
 * and the first gives half back. A signal that is lost only costs time.
 */
export class WorkStealing {
  private readonly stopListening: (() => void)[];
  /** The queues of which it last said that it has jobs waiting. */
  private offered: string[] = [];
  private cancelOffer?: () => void;

  constructor(
    private readonly ports: { readonly broker: Signals; readonly clock: Clock },
    private readonly queues: readonly string[],
    private readonly taker: Taker,
  ) {
    this.stopListening = queues.flatMap((queue) => [
      ports.broker.listen(`surplus.${queue}`, () => {
        if (!this.offered.includes(queue) && !taker.hasSurplus(queue) && taker.hasFreeSlot())
          this.signal(`idle.${queue}`);
      }),
      ports.broker.listen(`idle.${queue}`, () => {
        if (this.offered.includes(queue)) taker.shed(queue);
      }),
    ]);
  }

  /** To be called when a job has to wait. The offers go on until none does. */
  offerSoon(): void {
    this.cancelOffer ??= this.ports.clock.after(OFFER_AFTER_MS, () => {
      this.cancelOffer = undefined;
      this.offered = this.queues.filter((queue) => this.taker.hasSurplus(queue));
      for (const queue of this.offered) this.signal(`surplus.${queue}`);
      if (this.offered.length > 0) this.offerSoon();
    });
  }

  stop(): void {
    this.cancelOffer?.();
    for (const stop of this.stopListening.splice(0)) stop();
  }

  private signal(topic: string): void {
    this.ports.broker.dispatch([{ kind: 'signal', topic }]).catch(() => undefined);
  }
}
