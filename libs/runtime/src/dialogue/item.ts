import type { Failure, FilePart, Json, JsonObject } from '@pawl/kernel';

export const ITEM_ROLES = ['user', 'assistant', 'system'] as const;
export const CALL_STATUSES = [
  'waiting',
  'running',
  'completed',
  'failed',
  'rejected',
  'cancelled',
  'unknown',
] as const;

/** One thing that was said in a conversation. The role `system` is only for a run that ended without an answer. */
export interface ConversationItem {
  /** Unique in the conversation. A message keeps it when it leaves the line. */
  readonly id: string;
  /** For a message, the start that sent it. Otherwise the conversation's run in which it was said. */
  readonly runId: string;
  readonly role: (typeof ITEM_ROLES)[number];
  readonly text: string;
  /** ISO 8601. */
  readonly at: string;
  /** The user who wrote a message or an answer, or who cancelled the run. */
  readonly by?: string;
  readonly files?: readonly FilePart[];
  /** The message waits in line behind another run. */
  readonly waiting?: true;
  /** The run in progress that took this message. */
  readonly answeredBy?: string;
  /** The `taskId` of the question that this answers. */
  readonly replyTo?: string;
  readonly calls?: readonly ConversationCall[];
  /** Set if the text is a question of `pawl:ask`. */
  readonly question?: {
    readonly taskId: string;
    readonly open: boolean;
    readonly options?: readonly string[];
  };
  readonly ending?: {
    readonly status: 'failed' | 'cancelled';
    readonly error?: Failure;
    /** The run whose message interrupted it. */
    readonly interruptedBy?: string;
  };
}

export interface ConversationCall {
  /** Its id in the run's history. */
  readonly id: string;
  readonly tool: string;
  /** A `rejected` or `cancelled` call never ran. An `unknown` one may have taken effect. */
  readonly status: (typeof CALL_STATUSES)[number];
  /** The task that it waits for. */
  readonly taskId?: string;
  /** As an approver left them. */
  readonly args?: JsonObject;
  readonly result?: Json;
  readonly error?: Failure;
  /** `args`, `result` or `error` was too large, and is only in the run's history. */
  readonly abridged?: true;
}

/** The most JSON that a page of several items holds, and that the calls of one item share. */
export const PAGE_BYTES = 4 * 1024 * 1024;

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
