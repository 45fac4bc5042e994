import type { EffectEvent, Event, Failure, JsonObject, ModelResponse } from '@pawl/kernel';
import type { AgentSetup } from './setup.ts';

export type AgentEvent =
  | Event<'agent.started', AgentSetup>
  | Event<
      'agent.turn',
      { readonly turn: number; readonly response: ModelResponse; readonly attributes: JsonObject }
    >
  /** A call that never reached its tool. The model gets the error. */
  | Event<'agent.refused', { readonly id: string; readonly tool: string; readonly error: Failure }>
  /** The model is told why its structured answer was not accepted. */
  | Event<'agent.reasked', { readonly text: string }>;

export type Decided = (AgentEvent | EffectEvent)[];

export function fail(code: string, message: string, reason?: string): Decided {
  return [{ type: 'run.failed', data: { error: { code, message, reason } } }];
}
