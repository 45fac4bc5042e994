/** What a job waits for, away from any slot. */
export interface Wait {
  /** Resolves when the job should be handled again, or as soon as the signal aborts. */
  over(signal: AbortSignal): Promise<void>;
  /** The job is done with waiting, whether it was handled or handed back. */
  leave(): void;
}

/** Thrown by a handler whose job cannot be done yet. The job keeps its lease, and gives up its slot. */
export class Postponed extends Error {
  constructor(readonly wait: Wait) {
    super('The job waits its turn.');
  }
}
