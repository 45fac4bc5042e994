import { armDeadline, type MachineInput, type Prompt } from '@pawl/kernel';
import type { Decided } from './events.ts';
import { applyEvents } from './evolve.ts';
import { nextTurn } from './next-turn.ts';
import type { AgentSetup } from './setup.ts';
import type { Loop } from './state.ts';

/** A fork belongs to no conversation and has a fresh deadline. Calls already under way go on as they were decided. */
export function fork(loop: Loop, input: MachineInput<AgentSetup> & { type: 'fork' }): Decided {
  const { setup, prelude, run } = input;
  const prompt = setup && (run.start.input.prompt as Prompt);
  const forked: Decided = [{ type: 'agent.forked', data: { prelude, setup, prompt } }];
  const ready = [...forked, ...armDeadline(input, applyEvents(loop, forked).setup.spec.deadlineSeconds)];

  // A fork no longer waits for its conversation, and a request to the old model may be on another provider's queue.
  const stale = run.pending.find(({ kind }) => kind === 'watch' || (kind === 'model' && setup !== undefined));
  if (!stale) return ready;
  const again = nextTurn(applyEvents(loop, ready), input).map((event) =>
    event.type === 'model.requested'
      ? { ...event, data: { ...event.data, id: `${event.data.id}f${run.seq}` } }
      : event,
  );
  return [...ready, { type: 'effect.cancelled', data: { id: stale.id } }, ...again];
}
