import { NumberingDecisionBuilder, type DecisionContext } from '@pawl/kernel';
import type { WorkflowEvent } from './events.ts';
import { evolve } from './evolve.ts';
import type { Flow, Frame } from './state.ts';

/** Builds the decision on one input, which may take many steps in several frames. */
export class WorkflowDecisionBuilder extends NumberingDecisionBuilder<Flow, WorkflowEvent> {
  constructor(flow: Flow, now: DecisionContext) {
    super(evolve, flow, now);
  }

  protected get effectCount(): number {
    return this.state.effects;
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
