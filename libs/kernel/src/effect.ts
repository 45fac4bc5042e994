import type { Failure } from './failure.ts';
import type { Json, JsonObject } from './json.ts';
import type { ProviderName } from './model.ts';
import type { Grant, RunType } from './start.ts';

/** The id of the timer that is a run's deadline. No task or child of the run outlasts it. */
export const DEADLINE = 'deadline';

/**
 * Everything that a machine can ask of the world. The machine chooses each effect's `id`:
 * unique in the run, from `[A-Za-z0-9_-]{1,64}`, and the same whenever the run is replayed.
 */
export type Effect = ModelEffect | ToolEffect | TimerEffect | TaskEffect | ChildEffect | WatchEffect;

/** The request itself is read from the machine's state, so no transcript is stored twice. */
export interface ModelEffect {
  readonly kind: 'model';
  readonly id: string;
  readonly provider: ProviderName;
  readonly model: string;
}

export interface ToolEffect {
  readonly kind: 'tool';
  readonly id: string;
  readonly tool: string;
  readonly args: JsonObject;
}

export interface TimerEffect {
  readonly kind: 'timer';
  readonly id: string;
  readonly dueAt: number;
}

export interface TaskEffect {
  readonly kind: 'task';
  readonly id: string;
  readonly groups: readonly string[];
  readonly expiresAt?: number;
  readonly question: Approval | UnknownOutcome;
}

export interface Approval {
  readonly kind: 'approval';
  /** Whether the call waits for the decision, or has already run. */
  readonly mode: 'before' | 'after';
  readonly call: {
    readonly tool: string;
    readonly args: JsonObject;
    readonly result?: Json;
    readonly error?: Failure;
  };
  /** JSON Schema of the call's arguments. */
  readonly schema: JsonObject;
  /** What led to the call. */
  readonly payload: JsonObject;
}

/** A call that must not repeat may or may not have run. The kernel asks this, and acts on the answer. */
export interface UnknownOutcome {
  readonly kind: 'unknown-outcome';
  readonly call: { readonly tool: string; readonly args: JsonObject };
  /** JSON Schema of a reply. */
  readonly schema: JsonObject;
  readonly payload: { readonly effectId: string; readonly idempotencyKey: string; readonly reason: string };
}

/** The value of a task's outcome. */
export interface Decision extends JsonObject {
  readonly verdict: 'approved' | 'rejected' | 'replied';
  readonly by: string;
  readonly comment?: string;
}

export interface ChildEffect {
  readonly kind: 'child';
  readonly id: string;
  readonly type: RunType;
  readonly input: JsonObject;
  readonly grant: Grant;
}

export interface WatchEffect {
  readonly kind: 'watch';
  readonly id: string;
  readonly uri: string;
}

/** An effect that has been recorded and has not ended. */
export type Pending<E extends Effect = Effect> = E & Progress;

export interface Progress {
  readonly requestedAt: number;
  /** Counts from 1. Only calls are attempted more than once. */
  readonly attempt: number;
  /** How many attempts gave a response that could not be used. */
  readonly discarded: number;
  /** When the next attempt is due, while a call waits for it. */
  readonly retryAt?: number;
  /** Set once a call's fault has outlasted the quick retries. */
  readonly incident?: Failure;
  /** The person who holds a task, or the worker that alone may make a call. */
  readonly claimedBy?: string;
  /** The task that asks what became of a call. Until it closes, the call is not dispatched. */
  readonly doubt?: string;
  /** Set on an effect that was under way when the run was forked, and that the other run may have carried out. */
  readonly inherited?: { readonly from: string; readonly asOf: number };
  /** The idempotency key of an inherited call. */
  readonly key?: string;
}

/** When the timer service must wake the run for this effect, if at all. */
export function dueAt(effect: Pending): number | undefined {
  if (effect.kind === 'timer') return effect.dueAt;
  return effect.kind === 'task' ? effect.expiresAt : effect.retryAt;
}
