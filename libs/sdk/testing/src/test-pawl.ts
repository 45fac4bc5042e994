import type {
  Conversation,
  ConversationQuery,
  Journal,
  Run,
  RunEvent,
  SignalRequest,
  StartRequest,
  Task,
} from '@pawl/client';
import type { Json, JsonObject, Prompt, RunType, WhenBusy, WorkflowInput } from '@pawl/kernel';
import type { Duration } from './duration.ts';

/** Pawl inside a test. A method that changes something resolves once nothing more happens by itself. */
export interface TestPawl extends AsyncDisposable {
  readonly clock: TestClock;
  /**
   * Starts a run, and gives it as it is when it has ended or can go no further. If its conversation's run in progress
   * takes the message, that run is given instead.
   */
  run(start: TestStart | TestWorkflowStart | StartRequest): Promise<Run>;
  get(runId: string): Promise<Run>;
  events(runId: string): Promise<RunEvent[]>;
  /** What `pawl runs export` would write, and `replayJournal` takes. */
  journal(runId: string): Promise<Journal>;
  /** One page of what was said, as the client's `conversations.get` gives it. */
  conversation(conversationId: string, query?: ConversationQuery): Promise<Conversation>;
  /** The open tasks of a run and its sub-agents. */
  tasks(runId: string): Promise<Task[]>;
  /** Gives the root run, also for the task of a sub-agent. */
  approve(taskId: string, approval?: TestApproval): Promise<Run>;
  /** Gives the root run, also for the task of a sub-agent. */
  reject(taskId: string, decision?: TestDecision): Promise<Run>;
  /** Sends a call that has not run back to the model, with the comment. Gives the root run. */
  revise(taskId: string, decision?: TestDecision): Promise<Run>;
  /** Answers a question, or supplies the result of a call whose outcome is unknown. Gives the root run. */
  reply(taskId: string, reply: TestReply): Promise<Run>;
  /** Gives the root of each run that was listening to the URI. */
  signal(signal: SignalRequest): Promise<Run[]>;
  cancel(runId: string): Promise<Run>;
  /** Makes the incidents of a run and its sub-agents try again now. Rejects with `NO_INCIDENT` if there is none. */
  retry(runId: string): Promise<Run>;
  /** Aborts the calls in flight and forgets every run. */
  close(): Promise<void>;
}

/** The time of deadlines, approval timeouts and retries. It stands still unless it is advanced. */
export interface TestClock {
  now(): Date;
  /** Stops at each timer on the way, until the runs have reacted to it. */
  advance(duration: Duration): Promise<void>;
}

/** A start with its input flat, as on NATS. */
export interface TestStart {
  readonly agentRef: string;
  readonly prompt: Prompt;
  /** `agent:run` by default. */
  readonly type?: RunType;
  readonly id?: string;
  readonly context?: JsonObject;
  readonly conversationId?: string;
  /** What it does if a run of its conversation is in progress. `queue` by default. */
  readonly whenBusy?: WhenBusy;
  /** Any other key is an input that the agent's instruction can use. */
  readonly [input: string]: Json | undefined;
}

/** A workflow's start with its input flat. It has a `workflowRef` or a `workflow`. */
export interface TestWorkflowStart extends WorkflowInput {
  readonly id?: string;
  readonly context?: JsonObject;
}

export interface TestDecision {
  /** Who decides. `test` by default. */
  readonly by?: string;
  readonly comment?: string;
}

export interface TestApproval extends TestDecision {
  /** In `before` mode, the arguments that the call is to have instead. */
  readonly args?: JsonObject;
}

export interface TestReply extends TestDecision {
  readonly value: Json;
}
