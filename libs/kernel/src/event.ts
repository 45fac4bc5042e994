import type { CallRecord } from './call-record.ts';
import type {
  GivenApproval,
  ChildEffect,
  Decision,
  Effect,
  ModelEffect,
  ModelFault,
  Pause,
  RequestEffect,
  TaskEffect,
  TimerEffect,
  ToolEffect,
  WatchEffect,
} from './effect.ts';
import type { Prompt } from './content.ts';
import type { Failure } from './failure.ts';
import type { Panel } from './grant.ts';
import type { Json, JsonObject } from './json.ts';
import type { Outcome } from './outcome.ts';
import type { Run } from './run.ts';
import type { Usage } from './usage.ts';

/** A fact in a run's journal. `data` is JSON. Released events keep their names and their meaning. */
export interface Event<Type extends string = string, Data = unknown> {
  readonly type: Type;
  readonly data: Data;
}

/** One step of a journal: an input, and the events that were decided from it at that time. */
export interface Entry<E extends Event = Event> {
  readonly at: number;
  /** The run as it was before this step, after `seq` events. A journal can be read from here. */
  readonly snapshot?: { readonly seq: number };
  readonly input: unknown;
  readonly events: readonly E[];
}

type Requested<Type extends string, E extends Effect> = Event<Type, Omit<E, 'kind'>>;
type About<Type extends string, Data = unknown> = Event<Type, { readonly id: string } & Readonly<Data>>;

export type Ending =
  | Event<'run.completed', { readonly output: JsonObject }>
  | Event<'run.failed', { readonly error: Failure; readonly output?: JsonObject }>
  | Event<'run.cancelled', { readonly by?: string }>;

export function isEnding({ type }: Pick<Event, 'type'>): boolean {
  return type === 'run.completed' || type === 'run.failed' || type === 'run.cancelled';
}

/** The effect that an event cancels, if it cancels one. */
export function cancelledId({ type, data }: Event): string | undefined {
  return type === 'effect.cancelled' ? (data as { id: string }).id : undefined;
}

/** The events by which a machine asks for an effect, withdraws one, or ends its run. */
export type EffectEvent =
  | Requested<'model.requested', ModelEffect>
  | Requested<'tool.requested', ToolEffect>
  | Requested<'timer.armed', TimerEffect>
  | Requested<'task.opened', TaskEffect>
  | Requested<'child.started', ChildEffect>
  | Requested<'resource.watched', WatchEffect>
  | Requested<'request.sent', RequestEffect>
  | RequestAnswered
  | About<'effect.cancelled', { usage?: Usage; calls?: readonly CallRecord[] }>
  | Event<'run.warned', { readonly message: string }>
  | Ending;

/** The end of an effect. A model's response is left for its machine to record. */
export type Settlement =
  | About<'model.completed', { usage?: Usage }>
  | About<'tool.completed', { tool: string; result: Json }>
  | About<'child.completed', { output: Json; usage?: Usage }>
  | About<'resource.updated' | 'request.completed', { value: Json }>
  | About<
      'model.failed' | 'tool.failed' | 'child.failed' | 'resource.failed' | 'request.failed',
      { error: Failure; output?: Json; usage?: Usage; calls?: readonly CallRecord[] }
    >
  | About<'timer.fired' | 'task.expired'>
  | About<'task.decided', Decision>;

type Identity = Pick<Run, 'start' | 'ref' | 'revision' | 'keySuffix'>;

export type RunStarted = Event<'run.started', Identity & { readonly context: JsonObject }>;
export type RunForked = Event<'run.forked', Identity & { readonly asOf: number }>;

/** One gate has approved a held call. `args` are set if the approver edited them. */
export type CallApproved = About<'call.approved', { args?: JsonObject }>;

export type CallDeferred = About<
  'call.deferred',
  { error: Failure; retryAt: number; discarded: boolean; incident: boolean; usage?: Usage }
>;

/** A model did not answer, and the call's next attempt goes at once to the fallback that is named. */
export type CallRerouted = About<'call.rerouted', ModelFault & Pick<ModelEffect, 'provider' | 'model'>>;

/** What happens to a task that stays open. */
export type TaskChange =
  | About<'task.claimed' | 'task.renewed', { by: string; until?: number }>
  | About<'task.released' | 'task.lapsed', { by: string }>
  | About<'task.reassigned', { groups: readonly string[]; by: string; comment?: string }>
  | About<'task.escalated', { groups: readonly string[] }>
  | About<'task.edited', { args: JsonObject; by: string; comment?: string }>
  | About<'task.approved', GivenApproval>;

/** Something reached a standing watch. Without a `value`, it only says which version the resource is at. */
export type SignalReceived = About<'signal.received', KeptSignal & { readonly version?: string }>;

export interface KeptSignal {
  readonly uri: string;
  readonly signalId: string;
  readonly value?: Json;
  readonly by?: string;
  readonly groups?: readonly string[];
}

/** A signal came before its watch. It is received as soon as the run opens that. */
export type SignalKept = Event<'signal.kept', KeptSignal>;

/** `child` is an effect of this run, and `id` an effect of that child. */
export type RequestReceived = About<'request.received', { child: string; round: number; seq: number }>;
export type RequestAnswered = About<'request.answered', { child: string; outcome: Outcome }>;

export type CommandAnswered =
  | About<'command.accepted', { by: string; command: JsonObject }>
  | About<'command.refused', { by: string; error: Failure }>;

/** An input that keeps failing, and the effect that it holds up. */
export interface Stall {
  readonly effectId: string;
  readonly error: Failure;
  readonly attempts: number;
}

/** The start that interrupts a run, and who sent it. */
export interface Interruption {
  readonly runId: string;
  readonly by?: string;
}

/** The run has taken the message of the run `runId`: for its model, as a reply to its question, or as a repeat. */
export type MessageTaken =
  | Event<'message.joined', { readonly runId: string; readonly by?: string; readonly prompt: Prompt }>
  | Event<'message.replied' | 'message.skipped', { readonly runId: string; readonly by?: string }>;

/** The message of the run `runId` is to answer this question of a descendant, unless that closes first. */
export interface Forwarding {
  readonly runId: string;
  readonly to: { readonly runId: string; readonly taskId: string };
}

export type KernelEvent =
  | MessageTaken
  | Event<'message.forwarded', Forwarding>
  | Event<'run.interrupted', Interruption>
  | Event<'run.merged', { readonly runId: string }>
  | Event<'run.stalled', Stall>
  | Event<'run.unstalled', Record<string, never>>
  | CommandAnswered
  | RequestReceived
  | SignalKept
  | SignalReceived
  | RunStarted
  | RunForked
  | EffectEvent
  | Settlement
  | CallDeferred
  | CallRerouted
  | About<'call.retried', { attempt: number; by?: string }>
  | About<'call.doubted', { taskId: string }>
  | About<'call.held', { taskId: string; panel: Panel }>
  | About<'call.paused', { pause: Pause }>
  | About<'call.resumed'>
  | Event<'descendant.started', { readonly runId: string }>
  | CallApproved
  | TaskChange
  | About<'call.claimed' | 'task.missed', { by: string }>;
