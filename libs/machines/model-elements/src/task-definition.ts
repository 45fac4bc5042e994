import { childFor, RUN_CAPABILITIES } from '@pawl/calls';
import {
  isJsonObject,
  own,
  PawlError,
  type Capability,
  type ChildEffect,
  type Json,
  type JsonObject,
  type ToolEffect,
} from '@pawl/kernel';
import { schemaToCheck, InexactJsonError, parseExactJson, validate } from '@pawl/schema';
import { checkTerm, isLiteral, valueOf, type TermScope, type Term } from './term.ts';

/** The extension by which a task of a process or a case calls a capability. */
export interface TaskDefinition {
  readonly type: string;
  /** An input without a value is for whoever starts the task to give. */
  readonly inputs: readonly { readonly name: string; readonly value?: Term }[];
  /** A `source` is a path into the result, or an expression over the result's members. Without one, it is the whole. */
  readonly outputs: readonly { readonly name: string; readonly source?: string }[];
}

/** The JSON Schema of each tool that a model names and that was registered when its run began. */
export type ToolSchemas = Readonly<Record<string, JsonObject>>;

/** An event that asks for an effect, but for the effect's id. */
export type Request =
  | { readonly type: 'tool.requested'; readonly data: Omit<ToolEffect, 'kind' | 'id'> }
  | { readonly type: 'child.started'; readonly data: Omit<ChildEffect, 'kind' | 'id'> };

const PATH = /^[^.[\]]+(?:\.[^.[\]]+|\[\d+\])*$|^(?:\[\d+\])+(?:\.[^.[\]]+|\[\d+\])*$/;

export function checkSource(source: string): string | undefined {
  if (!isLiteral(source)) return checkTerm(source);
  return PATH.test(source) ? undefined : 'It is not a path such as items[0].id.';
}

export function toolsFor(
  definitions: readonly TaskDefinition[],
  capabilities: readonly Capability[],
): { tools: ToolSchemas; warnings: string[] } {
  const named = new Set(definitions.map(({ type }) => type).filter((type) => !childFor(type, {})));
  const tools = Object.fromEntries(
    capabilities.filter(({ name }) => named.has(name)).map((tool) => [tool.name, schemaToCheck(tool)]),
  );
  const absent = [...named].filter((name) => !own(tools, name));
  return {
    tools,
    warnings: absent.length > 0 ? [`No worker has registered these tools: ${absent.join(', ')}.`] : [],
  };
}

/** The schema of a task's arguments. Throws `TOOL_UNRESOLVED`. */
export function schemaOf({ type }: TaskDefinition, tools: ToolSchemas): JsonObject {
  const child = childFor(type, {});
  const schema = child ? RUN_CAPABILITIES.find(({ name }) => name === child.type)?.schema : own(tools, type);
  if (!schema) throw new PawlError('TOOL_UNRESOLVED', `No tool named ${type} is registered.`);
  return schema;
}

/** The call that a task makes now. `given` fills the inputs that have no value. Throws a `PawlError`. */
export function requestOf(
  definition: TaskDefinition,
  scope: TermScope,
  tools: ToolSchemas,
  given: JsonObject = {},
): Request {
  const { type: tool, inputs } = definition;
  const schema = schemaOf(definition, tools);
  const open = inputs.filter(({ name, value }) => value === undefined && own(given, name) !== undefined);
  const args: JsonObject = {
    ...boundOf(definition, scope, tools),
    ...Object.fromEntries(open.map(({ name }) => [name, given[name]])),
  };
  const child = childFor(tool, args);
  if (!child) return { type: 'tool.requested', data: { tool, args } };

  // A connector checks its own arguments. Unlike an agent, the author of a model may name a version.
  const input = { ...args, ...child.input };
  const unversioned = Object.entries(input).map(([name, value]) => [
    name,
    name.endsWith('Ref') && typeof value === 'string' ? value.split('@')[0] : value,
  ]);
  const problems = validate(schema, Object.fromEntries(unversioned) as JsonObject);
  if (problems.length > 0)
    throw new PawlError('TOOL_INVALID_ARGUMENTS', `${tool} did not run: ${problems.join('; ')}`);
  return { type: 'child.started', data: { type: child.type, input, grant: { gates: [] } } };
}

/** The arguments that the model itself sets. Throws a `PawlError`. */
export function boundOf(definition: TaskDefinition, scope: TermScope, tools: ToolSchemas): JsonObject {
  const schema = schemaOf(definition, tools);
  return Object.fromEntries(
    definition.inputs.flatMap(({ name, value }) =>
      value === undefined ? [] : [[name, argumentOf(value, propertyOf(schema, name), scope)]],
    ),
  );
}

/** The variables that a task's result sets. Throws `EXPRESSION_ERROR`. */
export function outputsOf(
  { outputs }: Pick<TaskDefinition, 'outputs'>,
  result: Json,
  scope: TermScope,
): JsonObject {
  const read = (source: string): Json => {
    if (isLiteral(source)) return lookUp(result, source);
    const variables = { ...scope.variables, result, ...(isJsonObject(result) && result) };
    return valueOf(source, { ...scope, variables });
  };
  return Object.fromEntries(
    outputs.map(({ name, source }) => [name, source === undefined ? result : read(source)]),
  );
}

export function propertyOf({ properties }: JsonObject, name: string): JsonObject {
  const property = isJsonObject(properties) ? own(properties, name) : undefined;
  return isJsonObject(property) ? property : {};
}

/** XML has only text. Where the schema wants another type, a literal is read as JSON. */
function argumentOf(term: Term, { type = 'string' }: JsonObject, scope: TermScope): Json {
  const value = valueOf(term, scope);
  if (!isLiteral(term) || [type].flat().includes('string')) return value;
  try {
    return parseExactJson(term);
  } catch (error) {
    if (error instanceof InexactJsonError)
      throw new PawlError('EXPRESSION_ERROR', `In an input's value, ${error.message}`);
    return value;
  }
}

function lookUp(result: Json, path: string): Json {
  const steps = path.match(/[^.[\]]+/g) ?? [];
  const value = steps.reduce<Json | undefined>(
    (part, step) =>
      Array.isArray(part) ? part[Number(step)] : isJsonObject(part) ? own(part, step) : undefined,
    result,
  );
  if (value === undefined) throw new PawlError('EXPRESSION_ERROR', `The result has nothing at ${path}.`);
  return value;
}
