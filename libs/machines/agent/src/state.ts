import type { CallRecord, Failure, Gate, Json, JsonObject, Message, Panel, RunType } from '@pawl/kernel';
import type { Graph } from '@pawl/workflow';
import type { TurnOffer } from './case-mode.ts';
import type { TranscriptMessage } from './compaction/transcript.ts';
import type { Compacted } from './compaction/view.ts';
import type { AgentSetup } from './setup.ts';

/** Before `agent.started` there is only the prompt. */
export type AgentState = Loop | { readonly setup?: undefined; readonly messages: readonly Message[] };

export interface Loop {
  readonly setup: AgentSetup;
  /** This run's part of the transcript. It only grows. */
  readonly messages: readonly TranscriptMessage[];
  /** The whole text of each result that `messages` holds only the beginning of. */
  readonly uncut?: Readonly<Record<string, string>>;
  readonly compacted?: Compacted;
  /** The provider refused the run's messages, so later runs are shown excerpts of them. */
  readonly isUnsendable?: boolean;
  /** The prompts that have joined the run since its model was last asked. */
  readonly unread: readonly Message[];
  /** How many turns came before the last prompt. `maxIterations` counts from there. */
  readonly turnsBeforePrompt: number;
  /** The conversation's previous run, whose transcript comes first. */
  readonly continues?: string;
  /** In a fork, its own copy of that transcript. */
  readonly prelude: readonly Message[];
  readonly deadlineAt?: number;
  /** How many turns the model has answered. */
  readonly turn: number;
  /** What the model said in the last turn, with the turns that it paused before. */
  readonly said: string;
  /** The last turn's calls, in the order the model made them. */
  readonly calls: readonly Call[];
  /** How many of those calls have no outcome yet, and how many of these wait for nothing. */
  readonly counts: { readonly unfinished: number; readonly idle: number };
  /** Whether a person has reviewed the last turn, in `after` mode. */
  readonly reviewed: boolean;
  readonly reasks: number;
  /** In case mode, the last offer. It takes the place of the setup's tools. */
  readonly offer?: TurnOffer;
  /** The graphs that the model has defined, by their `workflow_id`. */
  readonly graphs: Readonly<Record<string, Graph>>;
  readonly spawns: readonly Spawn[];
  /** The times of the spawns that count against the rate. */
  readonly spawnTimes: readonly number[];
}

/** A child that goes on beside the loop. Its handle is the id of the call that started it. */
export type Spawn = Pick<Call, 'id' | 'tool' | 'child' | 'outcome'>;

export interface Call {
  /** The id of its effect: turn and position. */
  readonly id: string;
  readonly tool: string;
  readonly args: JsonObject;
  /** In case mode, the plan item by which the tool is called, as `case:<item>`. */
  readonly item?: string;
  /** Set once an approver has changed `args`. */
  readonly edit?: { readonly comment?: string };
  /** How many tasks it has had. */
  readonly asked: number;
  /** Who its last task was for. */
  readonly asking?: Panel;
  /** Who has approved it with the arguments that it has now. */
  readonly cleared: readonly Panel[];
  /** Whether it waits on a task, a worker or a child. */
  readonly busy: boolean;
  /** Whether it was handed to its tool. */
  readonly dispatched: boolean;
  /** The `after` gate of the spec that it was dispatched under, once a fork has replaced that spec. */
  readonly formerGate?: Gate;
  /** The run that it started, and the tokens that it gave that run. */
  readonly child?: { readonly type: RunType; readonly granted?: number; readonly grantedCost?: number };
  /** The handle of the spawn that it waits for. */
  readonly awaits?: string;
  readonly outcome?: CallOutcome;
}

/** A workflow has an `output` however it ends. `calls` are those of a child that gave no answer. */
export type CallOutcome =
  | { readonly result: Json }
  | { readonly error: Failure; readonly output?: JsonObject; readonly calls?: readonly CallRecord[] };

export const unfinished = (loop: Loop): Call[] => loop.calls.filter(({ outcome }) => !outcome);
export const runningSpawns = (loop: Loop): Spawn[] => loop.spawns.filter(({ outcome }) => !outcome);

export const CONVERSATION = 'conversation';

/** The value of the `conversation` watch: it is this run's turn. */
export interface TurnGrant extends JsonObject {
  readonly previous?: string;
}

/** The id of the next model effect. A turn that is asked for again after a compaction needs a new one. */
export const nextModelId = ({ turn, compacted }: Loop): string =>
  `t${turn + 1}${compacted?.turn === turn ? `k${compacted.count}` : ''}`;
export const callId = (turn: number, position: number): string => `t${turn}c${position + 1}`;
/** The position of the call that an effect belongs to, as the effect's id tells it. -1 if it names no call. */
export const positionOf = (effectId: string): number => Number(/^t\d+c(\d+)/.exec(effectId)?.[1] ?? 0) - 1;
export function findCall({ calls }: Loop, id: string): Call | undefined {
  const call = calls[positionOf(id)];
  return call?.id === id ? call : undefined;
}
export const openGateId = (call: Call): string => `${call.id}g${call.asked}`;
export const nextGateId = (call: Call): string => `${call.id}g${call.asked + 1}`;
export const questionId = (call: Call): string => `${call.id}q`;
/** The call that a gate's task or a question is about. */
export const taskCallId = (taskId: string): string => taskId.replace(/(g\d+|q)$/, '');
export const reviewId = (turn: number): string => `t${turn}r`;
