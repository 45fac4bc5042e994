import type { Json, JsonObject } from '@pawl/kernel';
import type { Schedule, Seals } from '@pawl/model-elements';
import type { ProcessSetup } from './setup.ts';

/** The token of the process itself. Its variables are the run's. */
export const ROOT = 1;

export interface Instance {
  readonly setup: ProcessSetup;
  /** Oldest first. */
  readonly tokens: readonly Token[];
  readonly seals?: Seals;
  /** How many tokens and effects there have been. */
  readonly made: { readonly tokens: number; readonly effects: number };
  /** The URI of each standing watch, by its effect's id. */
  readonly watches: Readonly<Record<string, string>>;
  /** The last messages and signals from outside, each as its id and URI. They outlast the watches. */
  readonly heard: readonly string[];
  /** The timer that ends the current pause, while it is armed. */
  readonly pause?: string;
  /** How many pauses have followed one another. */
  readonly pauses: number;
}

/** Tokens form a tree: a scope holds those inside it, and an activity holds its listeners and its instances. */
export interface Token {
  readonly id: number;
  readonly node: string;
  readonly parent?: number;
  /** One that is `listening` stands for an event that may happen, and keeps nothing from ending. */
  readonly stance: 'arrived' | 'joining' | 'active' | 'listening';
  /** The sequence flow that it came by. */
  readonly flow?: string;
  readonly wait?: Wait;
  /** Only the process and the instances of a multi-instance activity have their own. */
  readonly variables?: JsonObject;
  /** Of an instance, from 0. */
  readonly index?: number;
  /** Of a multi-instance activity as a whole. */
  readonly tally?: Tally;
}

export interface Wait {
  readonly effect?: string;
  readonly schedule?: Schedule;
  readonly uri?: string;
}

export interface Tally {
  readonly count: number;
  readonly items?: readonly Json[];
  readonly begun: number;
  readonly completed: number;
  readonly results: readonly Json[];
  readonly resultBytes: number;
}
