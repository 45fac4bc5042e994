import {
  indexOfId,
  type Failure,
  type Gateable,
  type Grant,
  type JsonObject,
  type Usage,
} from '@pawl/kernel';
import type { Schedule, Seals } from '@pawl/model-elements';
import type { CaseSetup, Item } from './model.ts';

export const ITEM_STATES = [
  'available',
  'enabled',
  'disabled',
  'active',
  'failed',
  'completed',
  'terminated',
] as const;
export type ItemState = (typeof ITEM_STATES)[number];

/** The instance of the case plan model. */
export const ROOT = 1;

/** A run of a case. Snapshots store it, so its fields keep their names and their meaning. */
export interface Case extends CaseSetup {
  readonly variables: JsonObject;
  readonly seals?: Seals;
  readonly accounts?: Accounts;
  /** In the order of their creation. Of those of one item that have ended in a stage, only the last is kept. */
  readonly instances: readonly Instance[];
  readonly created: number;
  /** How many transitions there have been. */
  readonly moves: number;
  /** The ids of the effects that have not ended. */
  readonly open: readonly string[];
  /** The last fault of each item, until a sentry, an agent or a person has taken it up. */
  readonly faults: readonly Fault[];
  /** The timer of the last pause, and how many pauses there have been since the case last waited for something else. */
  readonly pause?: { readonly timer: string; readonly inRow: number };
}

/** What the children that capped agents started through the case have spent. */
export interface Accounts {
  /** Of the children that have ended, by account. */
  readonly used: Readonly<Record<string, Usage>>;
  /** By the child's effect. */
  readonly running: Readonly<
    Record<string, { readonly payers: readonly string[]; readonly reserved: Usage }>
  >;
}

export interface Instance {
  readonly id: number;
  readonly item: string;
  /** The instance that holds it. */
  readonly stage?: number;
  readonly state: ItemState;
  readonly required: boolean;
  /** How often it has become active. */
  readonly starts: number;
  /** The on-parts of its criteria that have been satisfied. */
  readonly heard: readonly SatisfiedOnPart[];
  /** The fault that let it enter. Its expressions see it as `fault`. */
  readonly cause?: Fault;
  readonly error?: Failure;
  readonly schedule?: Schedule;
  readonly summons?: ManualStart;
}

export interface SatisfiedOnPart {
  readonly criterion: string;
  readonly part: number;
  /** Which of the case's moves it was. */
  readonly move: number;
  readonly fault?: Fault;
}

export interface Fault extends Failure {
  readonly item: string;
}

/** How a person or an agent started an item. */
export interface ManualStart extends Gateable {
  /** The inputs that the model leaves open. */
  readonly inputs: JsonObject;
  /** The agent's request that waits for the item's end. */
  readonly request?: { readonly child: string; readonly id: string };
  /** What binds a run that the item starts, as it binds that agent. */
  readonly grant?: Grant;
}

export function itemOf({ model }: Case, id: string): Item {
  const item = model.items[id];
  if (!item) throw new Error(`The case has no item ${id}.`);
  return item;
}

export function instanceOf({ instances }: Case, id: number | undefined): Instance | undefined {
  return instances[indexOfId(instances, id)];
}

/** The instance, then each stage that holds it. */
export function lineageOf(state: Case, instance: Instance): Instance[] {
  const stage = instanceOf(state, instance.stage);
  return [instance, ...(stage ? lineageOf(state, stage) : [])];
}

export function childrenOf({ instances }: Case, stage: Instance): Instance[] {
  return instances.filter((instance) => instance.stage === stage.id);
}

export function hasEnded({ state }: Instance): boolean {
  return state === 'completed' || state === 'terminated';
}

/** Whether its stage need not wait for it. */
export function isSettled(instance: Instance): boolean {
  return hasEnded(instance) || instance.state === 'failed' || instance.state === 'disabled';
}

/** Whether the instance can still move: it has not ended, and its stage is active. */
export function isLive(state: Case, instance: Instance): boolean {
  if (hasEnded(instance)) return false;
  return instance.stage === undefined || instanceOf(state, instance.stage)?.state === 'active';
}

export function liveInstances(state: Case): Instance[] {
  return state.instances.filter((instance) => isLive(state, instance));
}

/** The live instance that waits for this effect. */
export function instanceWaitingFor(state: Case, effectId: string): Instance | undefined {
  const instance = instanceOf(state, Number.parseInt(effectId.slice(1), 10) || undefined);
  return instance && effectOf(instance) === effectId && isLive(state, instance) ? instance : undefined;
}

/** An instance asks for at most one effect each time that it starts. */
export function effectOf({ id, starts }: Instance): string {
  return `i${id}s${starts}`;
}
