import type { FilePart, JsonObject, Usage } from '@pawl/kernel';
import type { Duration } from './duration.ts';

/** Stands in for every provider. */
export interface ScriptedModel {
  /** What the model has been asked so far, oldest first. A retry is a request of its own. */
  readonly requests: readonly ScriptedRequest[];
  /** Records the request and gives its turn. */
  respond(request: ScriptedRequest): Promise<ScriptedTurn>;
  /** Answers a compaction's request for a summary, which is not among `requests`. Without it, a fixed text does. */
  readonly summarize?: (request: ScriptedRequest) => ScriptedTurn | Promise<ScriptedTurn>;
}

/** Turns to give in order, one for each request, or a function that chooses each turn. */
export type Script =
  readonly ScriptedTurn[] | ((request: ScriptedRequest) => ScriptedTurn | Promise<ScriptedTurn>);

export type ScriptedTurn =
  /** Text without calls is the final answer. */
  | { readonly text?: string; readonly calls?: readonly ScriptedCall[]; readonly usage?: Partial<Usage> }
  /** The provider fails, and is retried as a real one would be. */
  | { readonly error: ModelErrorReason; readonly retryAfter?: Duration; readonly usage?: Partial<Usage> }
  /** The provider never answers. */
  | { readonly hang: true };

export interface ScriptedCall {
  /** `namespace:operation`, or `agent:<ref>` for a sub-agent. */
  readonly tool: string;
  readonly args?: JsonObject;
}

/** The `reason` of an `LLM_ERROR`. */
export type ModelErrorReason =
  | 'rate_limited'
  | 'unavailable'
  | 'empty'
  | 'malformed'
  | 'truncated'
  | 'refused'
  | 'unknown_stop'
  | 'quota'
  | 'credentials'
  | 'context_too_long'
  | 'bad_request';

/** What the model sees, with tools named as scripts name them. */
export interface ScriptedRequest {
  /** The name of the agent or the workflow that asks. An inline graph's is `workflow`. */
  readonly agent: string;
  readonly runId: string;
  readonly provider: string;
  readonly model: string;
  /** The agent's instruction, rendered. */
  readonly system: string;
  readonly tools: readonly {
    readonly name: string;
    readonly description: string;
    readonly schema: JsonObject;
  }[];
  readonly messages: readonly ScriptedMessage[];
  readonly outputSchema?: JsonObject;
}

/** `text` has a marker for each file. `files` is set if there are any that the spec's `fileTypes` allow. */
export type ScriptedMessage =
  | { readonly role: 'user'; readonly text: string; readonly files?: readonly FilePart[] }
  | { readonly role: 'assistant'; readonly text: string; readonly calls: readonly ScriptedCall[] }
  /** The result of one call. A turn's results follow it in the order of its calls. */
  | {
      readonly role: 'tool';
      readonly tool: string;
      readonly text: string;
      readonly files?: readonly FilePart[];
      readonly isError: boolean;
    };
