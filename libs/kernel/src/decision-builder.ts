import { armDeadline } from './deadline.ts';
import type { WatchEffect } from './effect.ts';
import { isEnding, type EffectEvent, type Event, type KernelEvent } from './event.ts';
import type { DecisionContext } from './machine.ts';

/** An event that asks for an effect. */
export type EffectRequest = Extract<
  EffectEvent,
  { type: `${string}.${'requested' | 'armed' | 'opened' | 'started' | 'watched'}` }
>;

/** An event that asks for an effect, before the effect has been given its id. */
export type UnnamedRequest<E = EffectRequest> = E extends EffectEvent
  ? { readonly type: E['type']; readonly data: Omit<E['data'], 'id'> }
  : never;

/** Builds the decision of a machine that takes many steps on one input: the events so far, and the state after them. */
export class DecisionBuilder<State, Own extends Event> {
  readonly events: (Own | EffectEvent)[] = [];
  /** The work done so far, where 1 is as much as one input may cause before the run pauses. */
  effort = 0;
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

  get isPauseDue(): boolean {
    return this.effort >= 1;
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

  /** A run pauses on a timer that is due at once, so that other runs get the reducer before it goes on. */
  armPause(id: string): void {
    this.record({ type: 'timer.armed', data: { id, dueAt: this.now.at } });
  }

  /** A run gives each warning once. */
  warn(message: string): void {
    if (this.warned.has(message) || this.now.run.warnings.includes(message)) return;
    this.warned.add(message);
    this.record({ type: 'run.warned', data: { message } });
  }
}

/** The builder for a machine that numbers its effects in the order in which it asks for them. */
export abstract class NumberingDecisionBuilder<State, Own extends Event> extends DecisionBuilder<State, Own> {
  /** How many effects the run has asked for. */
  protected abstract get effectCount(): number;

  get nextEffectId(): string {
    return `e${this.effectCount + 1}`;
  }

  /** Asks for an effect, and gives its id. */
  request<Type extends EffectRequest['type']>(
    type: Type,
    data: Omit<Extract<EffectRequest, { type: Type }>['data'], 'id'>,
  ): string {
    const id = this.nextEffectId;
    this.record({ type, data: { id, ...data } } as unknown as EffectRequest);
    return id;
  }

  /** Leaves the run with one standing watch for each wanted URI, and no other. `open` has the id and URI of each watch. */
  syncWatches(
    open: readonly (readonly [id: string, uri: string])[],
    wanted: readonly Pick<WatchEffect, 'uri' | 'through'>[],
  ): void {
    const missing = new Map(wanted.map(({ uri, through }) => [uri, through]));
    for (const [id, uri] of open) {
      if (!missing.delete(uri)) this.record({ type: 'effect.cancelled', data: { id } });
    }
    for (const [uri, through] of missing) this.request('resource.watched', { uri, standing: true, through });
  }
}
