import {
  own,
  type Failure,
  type Json,
  type JsonObject,
  type Message,
  type Panel,
  type Usage,
} from '@pawl/kernel';
import type { Envelope } from './checkpoint/envelope.ts';
import { graphAt, type Graph, type Node } from './graph/graph.ts';
import type { WorkflowSetup } from './setup.ts';

export const MAIN = 'main';

/** A run of a graph. Until `workflow.started`, only `base` means anything. */
export interface Flow {
  readonly setup: WorkflowSetup;
  /** The board that the run began with. */
  readonly base: JsonObject;
  /** Each comes after its parent. */
  readonly frames: readonly Frame[];
  readonly steps: number;
  /** What `steps` was when the run last woke from a wait. */
  readonly wokeAt: number;
  /** Tokens that were spent before the checkpoint that the run resumed. */
  readonly carriedTokens: number;
  readonly deadlineAt?: number;
  /** How many effects the run has asked for. */
  readonly effects: number;
  /** The ids of those that have not ended. */
  readonly open: Readonly<Record<string, OpenEffect>>;
  /** The timer that ends a pause. */
  readonly pause?: string;
  readonly spawns: readonly Spawn[];
  readonly spawnTimes: readonly number[];
  /** How many nodes the main frame has left, and how many it had at the last checkpoint. */
  readonly superstep: number;
  readonly saved?: number;
  /** What the idempotency keys of calls begin with, from the last checkpoint on. */
  readonly keyPrefix?: string;
}

export interface OpenEffect {
  /** What a watch listens to. */
  readonly uri?: string;
  /** The tokens, the cost and the steps that are set aside for a child. */
  readonly granted?: number;
  readonly grantedCost?: number;
  readonly grantedSteps?: number;
  /** Who a task is addressed to. */
  readonly groups?: readonly string[];
}

/** One graph on its way: the workflow itself, an item of a `foreach`, a branch, or a subgraph. */
export interface Frame {
  readonly id: string;
  readonly parent?: string;
  /** Its place among its parent's results. */
  readonly slot?: number;
  /** Leads from the workflow to its graph. */
  readonly path: readonly string[];
  /** Whether it sees nothing of its parent's board. */
  readonly isolated?: true;
  /** What it was seeded with, and what it has written. */
  readonly seeds: JsonObject;
  readonly written: JsonObject;
  /** The fingerprint of each written key that differs from what the frame began with. */
  readonly prints: Readonly<Record<string, number>>;
  readonly cursor: string;
  readonly visits: Readonly<Record<string, { readonly count: number; readonly print?: number }>>;
  /** Of the present visit. */
  readonly retries: number;
  /** The idempotency key that the tries of the present visit share. */
  readonly key?: string;
  /** What the model calls of the present visit have used. */
  readonly usage?: Usage;
  /** How many nodes it has left. */
  readonly moves?: number;
  /** Absent when it is about to enter the node at its cursor. */
  readonly doing?: Activity;
  readonly listeners: readonly Listener[];
}

/** What a frame waits for. */
export type Activity = { readonly effects: readonly string[] } & (
  | { readonly on: 'call' | 'backoff' | 'restore' | 'world' }
  | {
      readonly on: 'gate';
      readonly args: JsonObject;
      readonly cleared: readonly Panel[];
      readonly asking: Panel;
    }
  /** `exchanges` are the answers that were not accepted, and the complaints about them. */
  | { readonly on: 'model'; readonly exchanges: readonly Message[] }
  | { readonly on: 'join'; readonly handles: readonly string[] }
  | { readonly on: 'save' }
  | { readonly on: 'verify'; readonly envelope: Pick<Envelope, 'seq' | 'ts_ms' | 'run_id'> }
  | Fan
);

export interface Fan {
  readonly on: 'fan';
  readonly items?: readonly Json[];
  /** One for each frame that has been started: how it ended, or null. */
  readonly returns: readonly (Return | null)[];
  /** The size of the results so far. */
  readonly bytes: number;
}

/** How a nested graph ended. Only one that completed has no `error`. */
export interface Return {
  readonly result: Json;
  readonly error?: Failure;
}

/** A node that listens to a URI, and the signals that it has not taken yet. */
export interface Listener {
  readonly node: string;
  readonly uri: string;
  /** The server that owns a URI which was filled in from a template. */
  readonly through?: string;
  readonly mail: readonly { readonly content: Json; readonly bytes: number }[];
}

/** An async subgraph. Its handle is its effect's id. */
export interface Spawn {
  readonly handle: string;
  readonly returned?: Return;
}

export function frameOf({ frames }: Flow, id: string): Frame {
  const frame = frames.find((each) => each.id === id);
  if (!frame) throw new Error(`The workflow has no frame ${id}.`);
  return frame;
}

export function waitingFor({ frames }: Flow, effectId: string): Frame | undefined {
  return frames.find(({ doing }) => doing?.effects.includes(effectId));
}

/** The namespace of the server whose resource a node listens to. Nothing, if it listens for signals. */
export function serverOf({ setup }: Flow, { uri, through }: Listener): string | undefined {
  return through ?? own(setup.owners, uri);
}

export function graphOf({ setup }: Flow, { path }: Frame): Graph | undefined {
  return graphAt(setup.graph, path);
}

export function nodeOf(flow: Flow, frame: Frame): Node | undefined {
  return own(graphOf(flow, frame)?.nodes ?? {}, frame.cursor);
}

/** The board before any of the frame's own writes. A parent does not move while its children run. */
export function boardBehind(flow: Flow, { parent, isolated, seeds }: Frame): JsonObject {
  if (parent === undefined) return flow.base;
  return isolated ? seeds : { ...boardOf(flow, frameOf(flow, parent)), ...seeds };
}

export function boardOf(flow: Flow, frame: Frame): JsonObject {
  return { ...boardBehind(flow, frame), ...frame.written };
}

/** The frames that hold a lane. One that fans out lends its own to a child. */
export function leavesOf({ frames }: Flow): Frame[] {
  return frames.filter(({ id }) => !frames.some(({ parent }) => parent === id));
}
