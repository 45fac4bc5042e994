import type { SeenRequest } from '@pawl/fake-providers';

/** One request that reached the provider or the shop. Times are milliseconds since the epoch. */
export interface Execution {
  readonly call: string;
  /** The process that made it. A restarted service has a new name. */
  readonly by: string;
  readonly at: number;
  /** A tool call's idempotency key, or the hash of a model call's request, which carries no key. */
  readonly key: string;
  /** The script made it fail, so a retry is called for. */
  readonly failed: boolean;
}

/** A request of a conversation that reached the provider, which counted its tokens. */
export interface ChatRequest extends Pick<SeenRequest, 'messages'> {
  readonly isSummary: boolean;
  readonly tokens: number;
}

export interface Pause {
  readonly process: string;
  readonly from: number;
  readonly to: number;
}

/** What someone did about a task. It is noted before it is sent, since it may count even if no answer comes. */
export interface Answer {
  readonly call: string;
  readonly kind: 'approval' | 'input' | 'unknown-outcome';
  readonly action: 'approve' | 'reject' | 'reply';
  readonly at: number;
}

/** What the world outside Pawl saw. It lives in the harness, which no fault touches. */
export class Ledger {
  readonly accepted = new Set<string>();
  /** The accepted messages of conversations, and when each was first sent. They are not among `accepted`. */
  readonly messages = new Map<string, number>();
  readonly chatRequests: ChatRequest[] = [];
  /** The messages to which the model has asked a question back. */
  readonly questions = new Set<string>();
  /** By call, in order of arrival. */
  readonly executions = new Map<string, Execution[]>();
  readonly pauses: Pause[] = [];
  /** By task. */
  readonly answers = new Map<string, Answer>();
  /** The processes that ended without being told to. */
  readonly crashes: string[] = [];

  note(execution: Execution): void {
    this.executions.set(execution.call, [...(this.executions.get(execution.call) ?? []), execution]);
  }
}
