import type { JsonObject, TraceContext } from '@pawl/kernel';

/** What a handler knows about its call, besides the arguments. */
export interface CallContext {
  /** The run's `context`, set by whoever started it. No model can write it. */
  readonly context: JsonObject;
  readonly runId: string;
  /** The same on every attempt at one call. Pass it on to whatever must not happen twice. */
  readonly idempotencyKey: string;
  /** Aborts when nobody waits for the result any more, as when `timeoutSeconds` have passed. */
  readonly signal: AbortSignal;
  /** The headers that carry the run's trace on, if it is in one. */
  readonly trace?: TraceContext;
}

/** The part of Standard Schema and Standard JSON Schema that Pawl uses. zod has both since 4.2. */
export interface StandardSchema<Args = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly types?: { readonly output: Args } | undefined;
    readonly validate: (value: unknown) => StandardResult | Promise<StandardResult>;
    readonly jsonSchema: {
      readonly input: (options: { readonly target: string }) => Record<string, unknown>;
    };
  };
}

export type StandardResult =
  { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };

export interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Args<Input> = Input extends StandardSchema<infer Parsed> ? Parsed : Record<string, unknown>;

export interface Operation<Input = unknown> {
  /** Tells the model what the tool does and when to use it. */
  readonly description: string;
  /** A zod schema or a JSON Schema object. Without one, the operation takes no arguments. */
  readonly input?: Input;
  /**
   * Whether a call is made again when nobody knows if it took effect. If not, a person decides what happens
   * to it. Unset, a call may repeat unless it needed an approval.
   */
  readonly repeatable?: boolean;
  /** `true` if the operation changes nothing. Its calls may then always repeat. */
  readonly readOnly?: boolean;
  /** The longest that one attempt may take: 300 by default. Past it, the call's outcome is unknown. */
  readonly timeoutSeconds?: number;
  /** Gets only valid arguments, and returns anything that can be JSON. */
  run(args: Args<Input>, call: CallContext): unknown;
}

/** A group of tools, each named `namespace:operation`. */
export interface Connector<Inputs = Record<string, unknown>> {
  readonly namespace: string;
  readonly operations: { readonly [Name in keyof Inputs]: Operation<Inputs[Name]> };
}

/** Only adds types: each `run` takes what its `input` parses to. */
export function defineConnector<Inputs>(connector: Connector<Inputs>): Connector<Inputs> {
  return connector;
}

/** A failure that a retry cannot mend. The model sees its code and its message. */
export class ToolError extends Error {
  override readonly name = 'ToolError';

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
