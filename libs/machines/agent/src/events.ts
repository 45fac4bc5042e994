import type { EffectEvent, Event, Failure, JsonObject, Message, ModelResponse, Prompt } from '@pawl/kernel';
import type { TurnOffer } from './case-mode.ts';
import type { Compaction } from './compaction/transcript.ts';
import type { AgentSetup } from './setup.ts';

export type AgentEvent =
  | Event<'agent.started', AgentSetup>
  | Event<
      'agent.turn',
      { readonly turn: number; readonly response: ModelResponse; readonly attributes: JsonObject }
    >
  /** `prelude` is the conversation so far. With a `setup`, the fork has another spec or other inputs. */
  | Event<
      'agent.forked',
      { readonly prelude: readonly Message[]; readonly setup?: AgentSetup; readonly prompt?: Prompt }
    >
  | Event<'agent.compacted', Compaction>
  | Event<'agent.offered', TurnOffer>
  /** A call that never reached its tool. The model gets the error. */
  | Event<'agent.refused', { readonly id: string; readonly tool: string; readonly error: Failure }>
  /** The model is told why its structured answer was not accepted. */
  | Event<'agent.reasked', { readonly text: string }>
  /** The model is told that a reviewer has rejected its last turn. */
  | Event<'agent.rejected', { readonly text: string }>
  | PlanningEvent;

/** What a call of a planning tool did. `id` is the call's. */
export type PlanningEvent =
  | Event<
      'agent.defined' | 'agent.patched',
      { readonly id: string; readonly workflowId: string; readonly notices: readonly string[] }
    >
  /** The call does not wait for the child that it has just started. */
  | Event<'agent.spawned', { readonly id: string; readonly at: number }>
  | Event<'agent.awaited' | 'agent.polled', { readonly id: string; readonly handle: string }>;

export type Decided = (AgentEvent | EffectEvent)[];

export function fail(code: string, message: string, reason?: string): Decided {
  return [{ type: 'run.failed', data: { error: { code, message, reason } } }];
}
