import type { KernelEvent } from '@pawl/kernel';
import type { AgentEvent } from './events.ts';

/**
 * Makes a function to call with each event of a run, in order. It is true where the model is given the messages that
 * have joined the run: at each request, except one for the rest of a paused turn.
 */
export function whereJoinedAreRead(): (event: AgentEvent | KernelEvent) => boolean {
  let isTurnPaused = false;
  return ({ type, data }) => {
    if (type === 'agent.turn') isTurnPaused = data.response.paused === true;
    return type === 'model.requested' && !isTurnPaused;
  };
}
