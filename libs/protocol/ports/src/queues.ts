/** A service, and the lane of it that scales on its own: a provider, a tool namespace or a webhook. */
export type QueueName = `reducer.${'inputs' | 'relay'}` | `${'inbox' | 'model' | 'tool'}.${string}`;

export interface Job {
  readonly body: Uint8Array;
  /** 1 the first time. A higher count means that an earlier taker failed, died or gave the job back. */
  readonly deliveries: number;
  /** Where a caller sent it, for a job that comes from outside. */
  readonly subject?: string;
}

/** A job on loan. Unless it is acknowledged, it is delivered again. None of these throws. */
export interface Lease<J extends Job = Job> {
  readonly job: J;
  ack(): void;
  /** Gives the job back, to be delivered again after the delay. */
  release(delayMs: number): void;
  /** Says that the taker is still at work. */
  extend(): void;
}

export interface Source<J extends Job = Job> {
  readonly name: string;
  /**
   * Waits for jobs and yields at most `max`, oldest first, as they come. It may end at any time with fewer,
   * and ends promptly once the signal aborts.
   */
  pull(max: number, signal: AbortSignal): AsyncIterable<Lease<J>>;
}

/** What a queue holds. The counts may trail an acknowledgement by a moment. */
export interface Backlog {
  /** Jobs that wait for a taker. */
  readonly waiting: number;
  /** Jobs on loan. One that was given back, or whose taker died, may count here until it is delivered again. */
  readonly inFlight: number;
  /** When the oldest job of either kind was queued, in milliseconds since the epoch. */
  readonly oldestAt?: number;
}

export const NO_BACKLOG: Backlog = { waiting: 0, inFlight: 0 };

/** Durable work queues. A queue takes jobs whether or not anyone has ever pulled from it. */
export interface Queues {
  source(queue: QueueName): Source;
  /** Whether a job with this key is waiting or on loan. */
  holds(queue: QueueName, key: string): Promise<boolean>;
  /** The jobs, waiting or on loan, whose keys fit a pattern, oldest first. A `*` stands for one part of a key. */
  find(
    queue: QueueName,
    pattern: string,
  ): AsyncIterable<{ readonly body: Uint8Array; readonly sequence?: number }>;
  /**
   * The jobs whose `sequence` is at most this have been taken at least once, and no other has.
   * Only a store that external workers can reach has it, and gives sequences.
   */
  takenThrough?(queue: QueueName): Promise<number>;
  /** Covers these queues, and any other that holds jobs and has ever been pulled from. It takes no job. */
  backlogs(expected: readonly QueueName[]): Promise<Map<QueueName, Backlog>>;
}
