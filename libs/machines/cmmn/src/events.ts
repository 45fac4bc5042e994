import type { Event, Failure, JsonObject } from '@pawl/kernel';
import type { Schedule, Seals } from '@pawl/model-elements';
import type { CaseSetup, Transition } from './model.ts';
import type { Case, Fault, Instance, ItemState, ManualStart } from './state.ts';

export type CaseEvent =
  | Event<'case.started', CaseSetup>
  | Event<'case.set', { readonly variables: JsonObject }>
  | Event<'case.sealed', { readonly seals: Seals }>
  /** Instances that are created together, so that the on-parts of each see the creation of the others. */
  | Event<'case.planned', { readonly stage?: number; readonly instances: readonly Planned[] }>
  | Event<'case.moved', Move>
  | Event<'case.scheduled', { readonly instance: number; readonly schedule: Schedule }>
  | Event<'case.paused', NonNullable<Case['pause']>>;

export type Planned = Pick<Instance, 'id' | 'item' | 'required' | 'schedule' | 'summons'>;

export interface Move extends TransitionCause {
  readonly instance: number;
  readonly item: string;
  readonly transition: Transition;
  readonly to: ItemState;
}

/** The criterion and the fault that caused a transition. */
export interface TransitionCause {
  readonly criterion?: string;
  /** The fault that the criterion reacted to. */
  readonly cause?: Fault;
  readonly error?: Failure;
  readonly summons?: ManualStart;
}
