import type { ChildEffect, Effect, Pending, TaskEffect, ToolEffect } from './effect.ts';
import type { EffectEvent, Event, KernelEvent } from './event.ts';
import type { Failure } from './failure.ts';
import type { UserCommand, SignalInput } from './input.ts';
import type { Json, JsonObject } from './json.ts';
import type { Message, ModelRequest } from './model.ts';
import type { Outcome } from './outcome.ts';
import type { RunType } from './run-type.ts';
import type { Run } from './run.ts';

/** What the kernel tells a machine. Stale and repeated inputs never get this far. */
export type Trigger<Setup = unknown> =
  | { readonly type: 'start'; readonly setup: Setup }
  /** The run goes on under a new id, with no deadline until the machine arms one. `setup` replaces the old. */
  | {
      readonly type: 'fork';
      readonly setup?: Setup;
      readonly variables?: JsonObject;
      readonly prelude: readonly Message[];
    }
  /** A standing watch has received a signal, and stays open. */
  | { readonly type: 'signal'; readonly uri: string; readonly value: Json }
  /** A later message of its conversation wants the run to end. Only an agent is told this. */
  | { readonly type: 'interrupt' }
  /** A command that the machine did not refuse. */
  | ({ readonly type: 'command' } & UserCommand)
  /** A child waits for a `request.answered`, in this decision or a later one. */
  | { readonly type: 'request'; readonly child: string; readonly id: string; readonly body: JsonObject }
  /** An effect has ended for good: retries are over, and its settlement is already in the state. */
  | { readonly type: 'resume'; readonly effect: Effect; readonly outcome: Outcome<unknown> };

export type MachineInput<Setup = unknown> = Trigger<Setup> & DecisionContext;

export interface DecisionContext {
  readonly at: number;
  readonly run: Pick<
    Run,
    'start' | 'context' | 'keySuffix' | 'seq' | 'usage' | 'warnings' | 'pending' | 'interruption'
  >;
}

/** One kind of run. Its functions are pure. */
export interface Machine<State = unknown, Own extends Event = Event, Setup = unknown> {
  readonly initial: State;
  /** Its state is JSON that does not grow with the run's history. Snapshots store it, which makes it a format. */
  readonly bounded?: true;
  /** What happens now. An event that ends the run comes last. */
  decide(state: State, input: MachineInput<Setup>): (Own | EffectEvent)[];
  /** Sees every event of the run. It never decides and never fails. */
  evolve(state: State, event: Own | KernelEvent): State;
  /** Why a command cannot be carried out now. A machine without this takes none. */
  commandRefusal?(state: State, order: UserCommand & DecisionContext): Failure | undefined;
  /** Why a person's reply to one of its tasks cannot be taken. */
  replyRefusal?(state: State, effectId: string, reply: Json, now: DecisionContext): string | undefined;
  /**
   * The task of the next gate that has yet to approve a call. The kernel holds the call until there is none.
   * A machine without this asks its gates itself, before it requests the call.
   */
  nextApproval?(
    state: State,
    call: Pending<ToolEffect | ChildEffect>,
    now: DecisionContext,
  ): Omit<TaskEffect, 'kind' | 'id'> | undefined;
  /** Why a signal for one of the run's standing watches cannot be taken now. Its sender is told. */
  signalRefusal?(state: State, signal: SignalInput): Failure | undefined;
  /** Whether the run may come to listen to a URI, so that a signal which is early is worth keeping. */
  mayListenTo?(state: State, uri: string): boolean;
  /** What a pending model effect asks. */
  modelCall(state: State, effectId: string): ModelCall;
  /** The groups that are asked when the kernel needs a person. */
  approvers(state: State): readonly string[];
}

export interface ModelCall {
  readonly request: ModelRequest;
  /** The run whose transcript comes before the request's own messages. */
  readonly continues?: string;
  /** The run's own cap on its cost. Its grant may hold another. */
  readonly maxCost?: number;
  /** An agent's own cap on the tokens of its whole run. Its grant may hold another. */
  readonly maxTotalTokens?: number;
}

export type Machines = Readonly<Record<RunType, Machine>>;
