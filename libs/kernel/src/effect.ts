import type { Failure } from './failure.ts';
import type { Gate, Grant, Panel } from './grant.ts';
import type { Json, JsonObject } from './json.ts';
import { least } from './least.ts';
import type { ModelName, ProviderName } from './model.ts';
import type { Fault, Outcome } from './outcome.ts';
import type { RunType } from './run-type.ts';

/** The id of the timer that is a run's deadline. No task or child of the run outlasts it. */
export const DEADLINE = 'deadline';

/**
 * Everything that a machine can ask of the world. The machine chooses each effect's `id`:
 * unique in the run, from `[A-Za-z0-9_-]{1,64}`, and the same whenever the run is replayed.
 */
export type Effect =
  ModelEffect | ToolEffect | TimerEffect | TaskEffect | ChildEffect | WatchEffect | RequestEffect;

/** The request itself is read from the machine's state, so no transcript is stored twice. */
export interface ModelEffect {
  readonly kind: 'model';
  readonly id: string;
  /** While the call is pending, these two name the model that has it now. */
  readonly provider: ProviderName;
  readonly model: string;
  /** Set if there are fallbacks: the spec's own model, and then each of them. */
  readonly models?: readonly ModelName[];
}

/** Why one of a call's models did not answer. */
export type ModelFault = Pick<Fault, 'error' | 'retry' | 'retryAfterMs' | 'usage'>;

export interface ToolEffect extends Gateable {
  readonly kind: 'tool';
  readonly id: string;
  readonly tool: string;
  readonly args: JsonObject;
  /** The idempotency key of an earlier call that this one repeats. */
  readonly key?: string;
  /** Another run that may have made this very call. If it must not repeat, a person is asked first. */
  readonly perhapsMadeBy?: string;
}

/** What tool calls and child runs share: a gate may cover them. */
export interface Gateable {
  /** Gates that bind this effect, and a child's descendants, beside those that the run inherited. */
  readonly gates?: readonly Gate[];
  /**
   * The people of the gate that let the call through, or that will review it. Such a call runs once unless its
   * tool says that it may repeat, and these people decide what happens if its outcome is unknown.
   */
  readonly gatedBy?: Panel;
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
  /** How many people must approve, none of whom started the run. Absent, any one person may. */
  readonly required?: number;
  /** Groups that are asked too, if the task is still open at that time. */
  readonly escalation?: { readonly at: number; readonly groups: readonly string[] };
  readonly question: Approval | Question | UnknownOutcome;
}

export interface Approval {
  readonly kind: 'approval';
  /** Whether the call waits for the decision, or has already run. */
  readonly mode: 'before' | 'after';
  readonly call: ReviewedCall;
  /** When a review is about several calls that have run: all of them, in order. The last is `call`. */
  readonly calls?: readonly ReviewedCall[];
  /** JSON Schema of the call's arguments. */
  readonly schema: JsonObject;
  /** What led to the call. */
  readonly payload: JsonObject;
}

export interface ReviewedCall {
  readonly tool: string;
  readonly args: JsonObject;
  readonly result?: Json;
  readonly error?: Failure;
}

/** A machine asks a person for a value. */
export interface Question {
  readonly kind: 'input';
  /** JSON Schema of a reply. */
  readonly schema: JsonObject;
  /** What the person is shown. */
  readonly payload: Json;
  /** An agent asks whoever started its run. The next message of their conversation is a reply too. */
  readonly toStarter?: true;
}

/** A call that must not repeat may or may not have run. The kernel asks this, and acts on the answer. */
export interface UnknownOutcome {
  readonly kind: 'unknown-outcome';
  readonly call: { readonly tool: string; readonly args: JsonObject };
  /** JSON Schema of a reply. */
  readonly schema: JsonObject;
  readonly payload: { readonly effectId: string; readonly idempotencyKey: string; readonly reason: string };
}

/** The tool whose call a task is about. */
export function toolOf(question: TaskEffect['question']): string | undefined {
  return question.kind === 'input' ? undefined : question.call.tool;
}

export const VERDICTS = ['approved', 'rejected', 'revised', 'replied'] as const;

/** The value of a task's outcome. */
export interface Decision extends JsonObject {
  readonly verdict: (typeof VERDICTS)[number];
  readonly by: string;
  readonly comment?: string;
  /** The reply to a question. */
  readonly value?: Json;
}

/** One of the approvals that a task needs. */
export interface GivenApproval {
  readonly by: string;
  readonly comment?: string;
}

export interface ChildEffect extends Gateable {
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
  /** It receives every signal for its URI, until it is cancelled. A run has at most one for each URI. */
  readonly standing?: true;
  /**
   * The tool namespace whose server owns the URI. Then only that server's updates reach it. It begins as a call
   * on the namespace's queue, whose result is the version that the resource starts from.
   */
  readonly through?: string;
}

/** Asks the run's parent, whose machine answers when it will. Only a `governed` run may. */
export interface RequestEffect {
  readonly kind: 'request';
  readonly id: string;
  readonly body: JsonObject;
}

/** What a child has asked of its parent in its latest round. */
export interface ChildRequests {
  readonly round: number;
  /** How many events the child is known to have. */
  readonly seq: number;
  readonly requests: readonly { readonly id: string; readonly outcome?: Outcome }[];
}

/** An operator's order that no call of a target may begin. */
export interface Pause {
  /** `agent:NAME`, `provider:NAME`, `run:ID`, a namespace, or `namespace:operation`. */
  readonly target: string;
  readonly reason?: string;
  readonly by: string;
  /** ISO 8601. */
  readonly at: string;
}

/** An effect that has been recorded and has not ended. */
export type Pending<E extends Effect = Effect> = E & Progress;

export interface Progress {
  readonly requestedAt: number;
  /** Counts from 1. A call's goes up with each retry, and a task's with each new timer that it needs. */
  readonly attempt: number;
  /** How many attempts gave a response that could not be used. */
  readonly discarded: number;
  /** When the next attempt is due, while a call waits for it. */
  readonly retryAt?: number;
  /** Set once a call's fault has outlasted the quick retries. */
  readonly incident?: Failure;
  /** The person who holds a task, or the worker that alone may make a call. */
  readonly claimedBy?: string;
  /** When a person's claim lapses, unless they renew it. */
  readonly claimedUntil?: number;
  /** How often a task's call has been edited. */
  readonly edits?: number;
  /** The approvals of a task's present revision. */
  readonly approvals?: readonly GivenApproval[];
  /** The ids of the last signals that a standing watch received, as snapshots of release 0.1.0 hold them. */
  readonly heard?: readonly string[];
  /** What the watched resource was when it was last read. */
  readonly version?: string;
  /** How many versions of the watched resource have been recorded. */
  readonly readings?: number;
  /** Requests that are open together share it. A later one is higher. */
  readonly round?: number;
  readonly dialogue?: ChildRequests;
  /** The task that asks what became of a call. Until it closes, the call is not dispatched. */
  readonly doubt?: string;
  /** The task in which a gate asks about a call. Until every gate has approved, the call is not dispatched. */
  readonly heldBy?: { readonly taskId: string; readonly panel: Panel };
  /** How many such tasks the call has had. */
  readonly holds?: number;
  /** The pause that holds a call. Until it is lifted, the call is not dispatched. */
  readonly paused?: Pause;
  /** How many of a call's attempts ended in a pause, and so never began. */
  readonly pausedAttempts?: number;
  /** The faults of the models before the one that has the call, since it was last at its first. */
  readonly passedOver?: readonly ModelFault[];
  /** How often the call has gone on to a fallback. */
  readonly reroutes?: number;
  /** Who has approved a held call with the arguments that it has now. */
  readonly approvedBy?: readonly Panel[];
  /** Set on an effect that another run may have carried out, such as one that was under way at a fork. */
  readonly inherited?: { readonly from: string; readonly asOf: number };
  /** The idempotency key of an inherited call. */
  readonly key?: string;
}

/** How often a call has been tried, its present attempt included. A round of all its models is one try. */
export function triesOf({ attempt, pausedAttempts = 0, reroutes = 0 }: Pending): number {
  return attempt - pausedAttempts - reroutes;
}

/** When the timer service must wake the run for this effect, if at all. */
export function dueAt(effect: Pending): number | undefined {
  if (effect.kind === 'timer') return effect.dueAt;
  if (effect.kind !== 'task') return effect.retryAt;
  return least(effect.expiresAt, effect.escalation?.at, effect.claimedUntil);
}
