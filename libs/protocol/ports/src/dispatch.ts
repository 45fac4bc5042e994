import type { QueueName } from './queues.ts';

/** Something to hand to another service. Any of these may arrive twice, late or out of order, and does no harm. */
export type Dispatch =
  | JobDispatch
  /** Takes the job with this key off its queue, if it is there. A taker that has it may carry on. */
  | { readonly kind: 'recall'; readonly queue: QueueName; readonly key: string }
  /** Arms the timer with this key or, with no time, withdraws it. */
  | ({ readonly kind: 'timer' } & TimerChange)
  | Reply
  | Signal;

/** Reaches whoever listens at this moment, and is not kept. */
export interface Signal {
  readonly kind: 'signal';
  readonly topic: string;
  readonly body?: Uint8Array;
}

/** Dropped while the queue still holds a job with this key. Keys are dotted, from `[A-Za-z0-9_~-]`. */
export interface JobDispatch {
  readonly kind: 'job';
  readonly queue: QueueName;
  readonly key: string;
  readonly body: Uint8Array;
  /**
   * Its taker reads the journal to see whether the job is still wanted, so it needs neither a key nor a recall.
   * A store may then deliver it straight from the entry that it was committed with.
   */
  readonly direct?: true;
}

/** A message for a run's caller, on one of the public subjects. Only a store that has callers is given one. */
export interface Reply {
  readonly kind: 'reply';
  readonly subject: string;
  readonly contentType: string;
  readonly body: Uint8Array;
  /** A result is kept for late readers. An event is not. */
  readonly keep: boolean;
}

export interface TimerChange {
  readonly key: string;
  /** Milliseconds since the epoch. */
  readonly dueAt?: number;
}
