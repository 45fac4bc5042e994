import type { Event, Failure, Json, JsonObject, ModelResponse } from '@pawl/kernel';
import type { Slice } from './checkpoint/envelope.ts';
import type { WriteMode } from './graph/graph.ts';
import type { WorkflowSetup } from './setup.ts';
import type { Activity, Return } from './state.ts';

type In<Type extends string, Data = unknown> = Event<Type, { readonly frame: string } & Readonly<Data>>;

/** What happens in one frame. A write records its value, never the board. */
export type FrameEvent =
  | In<'workflow.entered', { node: string }>
  | In<'workflow.waiting', { doing: Activity }>
  | In<'workflow.answered', { response: ModelResponse }>
  /** `key` is the idempotency key of the call that failed, which the next try uses too. */
  | In<'workflow.retried', { error: Failure; key?: string }>
  /** A node that collects values has failed, and has left its key as it was. `result` is what there is of one. */
  | In<'workflow.failed', { error: Failure; result?: Json }>
  | In<'workflow.wrote', { key: string; mode: WriteMode; value: Json }>
  /** `woke` says that the node had waited for something outside the run, which resets the loop guards. */
  | In<'workflow.left', { node: string; label: string; to: string; woke?: true }>
  | In<'workflow.listened', { uri: string; through?: string }>
  /** The node at the cursor has taken the oldest signal that was kept for it. */
  | In<'workflow.took'>
  | In<'workflow.unlistened', { node: string }>;

export type WorkflowEvent =
  | FrameEvent
  /** This event is recorded again in a fork that has another graph. */
  | Event<'workflow.started', WorkflowSetup>
  | In<'workflow.branched', { parent: string; path: readonly string[]; seeds?: JsonObject }>
  | In<'workflow.returned', Return & { bytes: number }>
  /** A frame was given up, because another beside it failed. */
  | In<'workflow.dropped'>
  | Event<'workflow.spawned', { readonly handle: string; readonly at: number }>
  /** Steps are set aside for the child that an effect has started. */
  | Event<'workflow.lent', { readonly effect: string; readonly steps: number }>
  | Event<'workflow.paused', { readonly timer: string }>
  /** The idempotency keys of the calls that follow begin with `key`. */
  | Event<'workflow.checkpointed', { readonly seq: number; readonly error?: Failure; readonly key?: string }>
  | Event<'workflow.resumed', Slice & { readonly seq: number; readonly key?: string }>;
