import { isEnding, type EffectEvent, type Event, type KernelEvent } from './event.ts';

/** A decision in the making, for a machine that takes many steps in one: the events so far, and where they lead. */
export class Draft<State, Own extends Event> {
  readonly events: (Own | EffectEvent)[] = [];

  constructor(
    private readonly evolve: (state: State, event: Own | KernelEvent) => State,
    private current: State,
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
}
