import { Draft, type EffectEvent, type Moment } from '@pawl/kernel';
import type { WorkflowEvent } from './events.ts';
import { evolve } from './evolve.ts';
import type { Flow, Frame } from './state.ts';

type Request = Extract<
  EffectEvent,
  { type: `${string}.${'requested' | 'armed' | 'opened' | 'started' | 'watched'}` }
>;

/** All that a run does on one input, which may be many steps of several frames. */
export class Stride extends Draft<Flow, WorkflowEvent> {
  /** The work done so far, where 1 is as much as one input may cause before the run pauses for breath. */
  effort = 0;

  constructor(
    flow: Flow,
    readonly now: Moment,
  ) {
    super(evolve, flow);
  }

  /** Asks for an effect, and gives its id. */
  request<Type extends Request['type']>(
    type: Type,
    data: Omit<Extract<Request, { type: Type }>['data'], 'id'>,
  ): string {
    const id = `e${this.state.effects + 1}`;
    this.record({ type, data: { id, ...data } } as unknown as Request);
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

  warn(message: string): void {
    const said = this.events.some(({ type, data }) => type === 'run.warned' && data.message === message);
    if (!said && !this.now.run.warnings.includes(message))
      this.record({ type: 'run.warned', data: { message } });
  }
}
