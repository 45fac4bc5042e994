import type { IncomingHttpHeaders } from 'node:http';
import type { Json, JsonObject, ModelUsage } from '@pawl/kernel';

export type FormatName = 'anthropic' | 'responses' | 'chat' | 'gemini';

/** A request that passed every check, in the same terms for all wire formats. */
export interface SeenRequest extends Conversation {
  readonly format: FormatName;
  /** The path and the query. */
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: JsonObject;
  /** Fires when the client hangs up before it has its answer. */
  readonly signal: AbortSignal;
}

export interface Conversation {
  readonly model: string;
  readonly system: string;
  readonly tools: readonly SeenTool[];
  readonly messages: readonly SeenMessage[];
  readonly maxTokens: number | undefined;
  /** The schema of the provider's native structured output. */
  readonly outputSchema: JsonObject | undefined;
}

export interface SeenTool {
  readonly name: string;
  readonly description: string;
  readonly schema: JsonObject;
}

export type SeenMessage =
  | { readonly role: 'user'; readonly text: string; readonly files?: readonly SeenFile[] }
  | SeenTurn
  | { readonly role: 'tool'; readonly results: readonly SeenResult[] };

export interface SeenFile {
  readonly mediaType: string;
  /** In base64, also for a text document. */
  readonly data: string;
}

export interface SeenTurn {
  readonly role: 'assistant';
  readonly text: string;
  readonly calls: readonly SeenCall[];
  /** The turn came back with its reasoning. */
  readonly reasoned: boolean;
}

export interface SeenCall {
  readonly id: string | undefined;
  readonly name: string;
  readonly args: JsonObject;
}

export interface SeenResult {
  readonly id: string | undefined;
  readonly content: string;
  readonly files?: readonly SeenFile[];
  /** Always false in OpenAI's formats, which have no such flag. */
  readonly isError: boolean;
}

export type Reply = TurnReply | HttpReply | { readonly hangUp: true };

export interface TurnReply {
  /** A streamed turn waits for this after half of its text. If it rejects, the connection breaks there. */
  readonly midway?: () => Promise<unknown>;
  readonly text?: string;
  readonly calls?: readonly ReplyCall[];
  /** Sent signed or encrypted, and demanded back unchanged with the turn's calls. */
  readonly reasoning?: string;
  /** By default 10 tokens in and 5 out. `null` reports none. */
  readonly usage?: ModelUsage | null;
  /** By default a normal end. Only Anthropic and Gemini can pause. */
  readonly stop?: Stop | { readonly raw: string };
}

export type Stop = 'truncated' | 'refused' | 'paused';

export interface ReplyCall {
  readonly name: string;
  readonly args?: Json;
  /** The arguments as text. Where a format carries a value, they are sent as a string, which is no object. */
  readonly rawArgs?: string;
  /** By default a fresh one. `null` sends none. */
  readonly id?: string | null;
}

/** Sent as it is, such as an error. */
export interface HttpReply {
  readonly status: number;
  readonly headers?: Record<string, string>;
  /** A string is sent verbatim, and anything else as JSON. By default, an error in the format's own shape. */
  readonly body?: Json;
}
