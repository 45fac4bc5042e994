import type { JsonObject, Message, ModelRequest, ModelTarget, ToolOffer } from '@pawl/kernel';
import { mayIgnoreOutputSchema } from './schema/ignored-schema.ts';
import { nativeSchema, type OutputRules } from './schema/output-schema.ts';
import { adaptToolSchema, type AdaptedSchema } from './schema/tool-schema.ts';

/** What one wire format takes of JSON Schema. */
export interface Dialect {
  /** The property keys that a tool's schema may have. */
  readonly propertyKey: RegExp;
  readonly output: OutputRules;
  /** Whether the model can be held to an output schema in this request. */
  constrainsOutput(request: ModelRequest): boolean;
}

/** A request with every schema in a form that the provider takes. The same request gives the same prompt. */
export interface Prompt {
  readonly target: ModelTarget;
  readonly system: string;
  readonly tools: readonly (ToolOffer & AdaptedSchema)[];
  readonly messages: readonly Message[];
  /** Set when the provider is to enforce it. `system` states it wherever that is not sure. */
  readonly outputSchema: JsonObject | undefined;
  /** The answer must match a schema, whoever enforces it. */
  readonly expectsJson: boolean;
}

export function preparePrompt(request: ModelRequest, dialect: Dialect): Prompt {
  const { target, system, messages, outputSchema } = request;
  const tools = request.tools.map((tool) => ({
    ...tool,
    ...adaptToolSchema(tool.schema, dialect.propertyKey),
  }));
  const native =
    outputSchema && dialect.constrainsOutput(request)
      ? nativeSchema(outputSchema, dialect.output)
      : undefined;
  return {
    target,
    system:
      outputSchema && (!native || mayIgnoreOutputSchema(target)) ? withSchema(system, outputSchema) : system,
    tools,
    messages,
    outputSchema: native,
    expectsJson: outputSchema !== undefined,
  };
}

export function withSchema(system: string, schema: JsonObject): string {
  const demand = 'Give your final answer as JSON alone, with no code fence. It must match this JSON Schema:';
  return `${system}${system && '\n\n'}${demand}\n${JSON.stringify(schema)}`;
}
