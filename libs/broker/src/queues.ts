/** A service, and the lane of it that scales on its own: a provider, a tool namespace or a webhook. */
export type QueueName = 'reducer.inputs' | `${'inbox' | 'model' | 'tool'}.${string}`;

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

/** Durable work queues. A queue takes jobs whether or not anyone has ever pulled from it. */
export interface Queues {
  source(queue: QueueName): Source;
  /** Whether a job with this key is waiting or on loan. */
  holds(queue: QueueName, key: string): Promise<boolean>;
  /** The jobs, waiting or on loan, whose keys fit a pattern, oldest first. A `*` stands for one part of a key. */
  find(queue: QueueName, pattern: string): AsyncIterable<{ readonly body: Uint8Array }>;
}
