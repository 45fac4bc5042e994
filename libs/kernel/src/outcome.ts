import type { Failure } from './failure.ts';
import type { Json } from './json.ts';
import type { Usage } from './usage.ts';

/** How one attempt at an effect ended. */
export type Outcome<Value = Json> = Success<Value> | Fault;

export interface Success<Value = Json> {
  readonly ok: true;
  readonly value: Value;
  /** Tokens that the attempt spent. */
  readonly usage?: Usage;
}

export interface Fault {
  readonly ok: false;
  readonly error: Failure;
  /** What a child run gave although it failed. */
  readonly output?: Json;
  /**
   * `transient`: retry until it works. `bounded`: retry a few times, then give up.
   * `slow`: as `transient`, but it is an incident at once.
   * Absent: a retry cannot help.
   */
  readonly retry?: 'transient' | 'bounded' | 'slow';
  /** The call provably never ran, or its tool declares that it may run twice. */
  readonly safeToRepeat?: true;
  /** The least wait that the other side asked for. */
  readonly retryAfterMs?: number;
  /** Tokens that the attempt spent, although its response was discarded. */
  readonly usage?: Usage;
}
