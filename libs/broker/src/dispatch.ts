import type { QueueName } from './queues.ts';

/** Something to hand to another service. Dispatching any of these twice is harmless. */
export type Dispatch =
  /** Dropped while the queue still holds a job with this key. Keys are dotted, from `[A-Za-z0-9_~-]`. */
  | { readonly kind: 'job'; readonly queue: QueueName; readonly key: string; readonly body: Uint8Array }
  /** Takes the job with this key off its queue, if it is there. A taker that has it may carry on. */
  | { readonly kind: 'recall'; readonly queue: QueueName; readonly key: string }
  /** Arms the timer with this key or, with no time, withdraws it. */
  | ({ readonly kind: 'timer' } & TimerChange)
  /** Reaches whoever listens at this moment, and is not kept. */
  | { readonly kind: 'signal'; readonly topic: string; readonly body?: Uint8Array };

export interface TimerChange {
  readonly key: string;
  /** Milliseconds since the epoch. */
  readonly dueAt?: number;
}
