import type { JsonObject } from '@pawl/kernel';

/** A call that reached the bank. Each one moves money, however it then ends. */
export interface Execution {
  readonly tick: number;
  readonly runId: string;
  readonly tool: string;
  readonly args: JsonObject;
  readonly context: JsonObject;
  readonly idempotencyKey: string;
}

/** One person's yes, noted as it is sent. It stands if Pawl accepted it or gave no answer, and not if Pawl refused it. */
export interface Consent {
  readonly tick: number;
  readonly taskId: string;
  readonly by: string;
  readonly group: string;
  /** To a call that waits, to calls that have run, to one more try, or to an amount that the person wrote. */
  readonly kind: 'before' | 'after' | 'again' | 'amount';
  /** As the person saw them, or left them after an edit. */
  readonly calls: readonly { readonly tool?: string; readonly args: JsonObject }[];
  /** Of the call that may be tried again. */
  readonly idempotencyKey?: string;
  isRefused?: boolean;
}

/** A request that reached the model. */
export interface Turn {
  readonly tick: number;
  readonly runId: string;
  readonly label: string;
  /** Counts from 0. */
  readonly turn: number;
  /** Everything that the model was shown, as JSON. */
  readonly transcript: string;
}

/** What the bank, the model, the approvers and the publisher saw. Nothing in it comes from a journal. */
export class Ledger {
  readonly executions: Execution[] = [];
  readonly consents: Consent[] = [];
  readonly turns: Turn[] = [];
  /** The tick at which each start was first sent, by its id. */
  readonly starts = new Map<string, number>();
  /** The tick at which the publisher heard that a definition's second version is current, by its name. */
  readonly upgrades = new Map<string, number>();
}
