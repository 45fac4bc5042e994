import type { Capability, Json, JsonObject, Outcome } from '@pawl/kernel';
import type { CallContext } from './define.ts';

/** A namespace whose tools and resources are another program's, which may change them, or be away. */
export interface ToolServer {
  readonly namespace: string;
  /** How long a starting worker waits to learn the server's tools. */
  readonly startupSeconds: number;
  /** Asks the server. Never rejects. */
  describe(): Promise<Outcome<Offering>>;
  /** Stays connected until `close`, and calls back whenever `describe` may give something new. */
  follow(changed: () => void): void;
  /** Whether a call may be made again when its outcome is unknown, or undefined if the tool does not say. */
  repeatable(tool: string): boolean | undefined;
  /** How long one attempt may take. The caller enforces it. */
  attemptSeconds(tool: string): number;
  /** Failure is an outcome. Rejects only when the signal aborts. `confirm` is awaited just before the call goes out. */
  call(tool: string, args: JsonObject, context: CallContext, confirm?: () => Promise<void>): Promise<Outcome>;
  /** At most one for each URI at a time. */
  subscribe(uri: string, listener: (hint: Hint) => void): Subscription;
  close(): Promise<void>;
}

export interface Offering {
  /** In order of name. */
  readonly capabilities: readonly Capability[];
  /** The beginnings of the URIs that it owns. */
  readonly prefixes: readonly string[];
  /** A list of its resources failed, so it may own more. */
  readonly prefixesArePartial?: boolean;
}

/** `updated`: the server said so. `unsure`: it may have had no way to say so. */
export type Hint = 'updated' | 'unsure';

export interface Subscription {
  /** Whatever changes after this has read the resource leads to a hint. Rejects only when the signal aborts. */
  read(signal: AbortSignal): Promise<Outcome<Reading>>;
  end(): void;
}

export interface Reading {
  /** The same for the same content. */
  readonly version: string;
  /** Absent while there is no such resource. */
  readonly value?: Json;
}
