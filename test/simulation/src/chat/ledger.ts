import type { JsonObject, Message, RunView, WhenBusy } from '@pawl/kernel';

/** A customer's message. Its id is also that of its run. */
export interface Sent {
  readonly id: string;
  readonly chatId: string;
  /** Each is sent once the one before it was accepted. */
  readonly number: number;
  readonly whenBusy: WhenBusy;
  readonly sentAt: number;
  isAccepted?: boolean;
  isCancelled?: boolean;
  /** The ids of the runs that its start, and each repeat of it, was answered with over HTTP. */
  readonly answeredWith: string[];
  ending?: RunView;
}

/** An answer through the task route. It has no `outcome` if it met an outage. */
export interface Reply {
  readonly id: string;
  readonly taskId: string;
  /** The ref of the call that asked. */
  readonly question: string;
  outcome?: 'confirmed' | 'refused';
}

/** A request that reached the model. */
export interface Request {
  readonly runId: string;
  readonly effectId: string;
  readonly turn: number;
  readonly isSummary: boolean;
  readonly tokens: number;
  readonly messages: readonly Message[];
}

/** A call that reached a tool which writes. */
export interface Execution {
  readonly tick: number;
  readonly runId: string;
  readonly effectId: string;
  readonly turn: number;
  readonly tool: string;
  readonly args: JsonObject;
}

/** What the customers, the approvers, the model and the shop saw. Nothing in it comes from a journal. */
export class Ledger {
  readonly sent = new Map<string, Sent>();
  readonly replies: Reply[] = [];
  readonly requests: Request[] = [];
  readonly executions: Execution[] = [];
  /** The tick at which an approval of each gated call was first sent, by its ref. */
  readonly approvals = new Map<string, number>();
  /** The runs whose model has written a final answer. */
  readonly answered = new Set<string>();

  sentIn(chatId: string): Sent[] {
    return [...this.sent.values()].filter((message) => message.chatId === chatId);
  }

  /** The message that began this run's tree. A fork has none. */
  originOf(runId: string): Sent | undefined {
    return this.sent.get(runId.replace(/~.*/, ''));
  }
}

/** The text of a message or of a reply. Neither the model nor a tool ever repeats one. */
export const textOf = (id: string): string => `#${id}#`;

/** The ids of the messages and replies that a model is shown, as often as it is shown each. */
export function idsIn(shown: unknown): string[] {
  return [...JSON.stringify(shown).matchAll(/#(\w+)#/g)].map(([, id = '']) => id);
}
