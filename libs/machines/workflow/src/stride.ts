import { Draft, type EffectRequest, type DecisionContext } from '@pawl/kernel';
import type { WorkflowEvent } from './events.ts';
import { evolve } from './evolve.ts';
import type { Flow, Frame } from './state.ts';

/** All that a run does on one input, which may be many steps of several frames. */
export class Stride extends Draft<Flow, WorkflowEvent> {
  /** The work done so far, where 1 is as much as one input may cause before the run pauses for breath. */
  effort = 0;

  constructor(flow: Flow, now: DecisionContext) {
    super(evolve, flow, now);
  }

  /** Asks for an effect, and gives its id. */
  request<Type extends EffectRequest['type']>(
    type: Type,
    data: Omit<Extract<EffectRequest, { type: Type }>['data'], 'id'>,
  ): string {
    const id = `e${this.state.effects + 1}`;
    this.record({ type, data: { id, ...data } } as unknown as EffectRequest);
    return id;
  }

  timer(ms: number): string {
    return this.request('timer.armed', { dueAt: this.now.at + ms });
  }

  /** Cancels whatever the frame still waits for. */
  withdraw({ doing }: Frame): void {
    for (const id of doing?.effects ?? []) {
      if (id in this.state.open) this.record({ type: 'effect.cancelled', data: { id } });
    }
  }
}
