import { armDeadline } from './deadline.ts';
import { isEnding, type EffectEvent, type Event, type KernelEvent } from './event.ts';
import type { DecisionContext } from './machine.ts';

/** An event that asks for an effect. */
export type EffectRequest = Extract<
  EffectEvent,
  { type: `${string}.${'requested' | 'armed' | 'opened' | 'started' | 'watched'}` }
>;

/** A decision in the making, for a machine that takes many steps in one: the events so far, and where they lead. */
export class Draft<State, Own extends Event> {
  readonly events: (Own | EffectEvent)[] = [];
  private readonly warned = new Set<string>();

  constructor(
    private readonly evolve: (state: State, event: Own | KernelEvent) => State,
    private current: State,
    readonly now: DecisionContext,
  ) {}

  get state(): State {
    return this.current;
  }

  get ended(): boolean {
    const last = this.events.at(-1);
    return last !== undefined && isEnding(last);
  }

  /** Nothing follows the end of a run. */
  record(event: Own | EffectEvent): void {
    if (this.ended) return;
    this.events.push(event);
    this.current = this.evolve(this.current, event);
  }

  armDeadline(seconds?: number): void {
    for (const event of armDeadline(this.now, seconds)) this.record(event);
  }

  /** A run gives each warning once. */
  warn(message: string): void {
    if (this.warned.has(message) || this.now.run.warnings.includes(message)) return;
    this.warned.add(message);
    this.record({ type: 'run.warned', data: { message } });
  }
}
