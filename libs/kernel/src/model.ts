import { promptText, type FilePart, type Part, type Prompt } from './content.ts';
import type { Json, JsonObject } from './json.ts';
import type { Usage } from './usage.ts';

export const PROVIDERS = ['anthropic', 'openai', 'gemini'] as const;
export type ProviderName = (typeof PROVIDERS)[number];

export const REASONING_EFFORTS = ['none', 'low', 'medium', 'high'] as const;
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];

export type ModelName = Pick<ModelTarget, 'provider' | 'model'>;

/** Which model to ask, and where. It names a secret and never holds one. */
export interface ModelTarget {
  readonly provider: ProviderName;
  readonly model: string;
  readonly baseURL?: string;
  readonly secretRef?: string;
  /** OpenAI only. By default `chat` with a `baseURL`, and `responses` without. */
  readonly api?: 'responses' | 'chat';
  /** The output cap of one turn. */
  readonly maxTokens?: number;
  /** Chat Completions only: the request field that carries `maxTokens`. */
  readonly maxTokensField?: 'max_tokens' | 'max_completion_tokens';
  /** The media types that the model is sent, such as `image/*`. By default, all that its provider's API has. */
  readonly fileTypes?: readonly string[];
  readonly temperature?: number;
  readonly reasoningEffort?: ReasoningEffort;
  /** Merged into the body of each request. */
  readonly providerOptions?: JsonObject;
  /** By their names in lower case. */
  readonly headers?: Readonly<Record<string, string | { readonly secretRef: string }>>;
  /** The models that take over, in order. Never empty. */
  readonly fallbacks?: readonly Fallback[];
}

/** It is complete in itself: what it inherits was filled in when its spec was read. */
export interface Fallback extends Omit<ModelTarget, 'fallbacks'> {
  readonly contextTokens?: number;
}

/** What a model effect says of its target. */
export function modelsOf({ provider, model, fallbacks }: ModelTarget): ModelName & { models?: ModelName[] } {
  const own = { provider, model };
  if (!fallbacks) return own;
  return {
    ...own,
    models: [own, ...fallbacks.map((each) => ({ provider: each.provider, model: each.model }))],
  };
}

export interface ToolOffer {
  /** The name that the provider sees, within `^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`. */
  readonly name: string;
  readonly description: string;
  readonly schema: JsonObject;
}

export interface ModelRequest {
  readonly target: ModelTarget;
  /** May be empty. */
  readonly system: string;
  readonly tools: readonly ToolOffer[];
  readonly messages: readonly Message[];
  readonly outputSchema?: JsonObject;
  /** The same for requests that are likely to begin alike, such as those of one agent. */
  readonly cacheKey?: string;
}

export type Message =
  | UserMessage
  | { readonly role: 'assistant'; readonly response: ModelResponse }
  /** Follows an assistant message that has calls, with one result for each, in the same order. */
  | { readonly role: 'tool'; readonly results: readonly ToolResult[] };

export interface UserMessage {
  readonly role: 'user';
  /** Has a marker in place of each file. */
  readonly text: string;
  /** Set if the message has files. */
  readonly parts?: readonly Part[];
}

export function userMessage(prompt: Prompt): UserMessage {
  const text = promptText(prompt);
  const hasFiles = typeof prompt !== 'string' && prompt.some(({ type }) => type === 'file');
  return hasFiles ? { role: 'user', text, parts: prompt } : { role: 'user', text };
}

export interface ToolResult {
  /** Has a marker in place of each file. */
  readonly content: string;
  readonly files?: readonly FilePart[];
  readonly isError: boolean;
}

/** A call is known by its position. The provider's id for it stays in `raw`. */
export type ToolCall =
  | { readonly name: string; readonly args: JsonObject }
  /** The arguments were not a JSON object; `malformed` says why. */
  | { readonly name: string; readonly malformed: string };

export interface ModelUsage extends Usage {
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
  readonly reasoningTokens?: number;
}

/** A usable turn. A truncated, refused or empty one is a failed outcome instead. */
export interface ModelResponse {
  readonly text: string;
  readonly calls: readonly ToolCall[];
  /** The provider paused the turn, and goes on with it when it is sent back. */
  readonly paused?: true;
  /** The turn in the provider's own format. Only its adapter reads it, to send it back unchanged. Null once a fork has outdated it. */
  readonly raw: Json;
  /** The provider's own word for why it stopped. */
  readonly finishReason: string;
  readonly id?: string;
  readonly model?: string;
  /** The fallback that wrote the turn, counted from 1. Absent if the spec's own model did. Only its author can read `raw`. */
  readonly fallback?: ModelName & { readonly index: number };
  /** Earlier files that the provider gave this turn only without. Later requests to that model leave them out too. */
  readonly refusedFiles?: { readonly model: string; readonly digests: string[]; readonly error: string };
  /** Absent when the provider reported none. */
  readonly usage?: ModelUsage;
}
