import { own, type Effect, type Json, type JsonObject, type UnnamedRequest } from '@pawl/kernel';
import { valueOf, type Seals, type TermScope, type ToolSchemas } from '@pawl/model-elements';
import type { Item, Mappings } from '../model.ts';
import type { ManualStart } from '../state.ts';

export type Task = Extract<Item, { readonly blocking: boolean }>;

/** What a task is given when it starts. */
export interface TaskContext extends Pick<ManualStart, 'inputs' | 'grant'> {
  readonly scope: TermScope;
  readonly tools: ToolSchemas;
  readonly seals: Seals;
}

/** What is particular to one kind of task. Each method may throw a `PawlError`, which is the task's fault. */
export interface Kind<T extends Task = Task> {
  /** The effect that does its work. */
  request(item: T, setting: TaskContext): UnnamedRequest | undefined;
  /** The values of the inputs that the model sets, where they are not simply their terms'. */
  bound?(item: T, scope: TermScope, tools: ToolSchemas): JsonObject;
  /** JSON Schema of all its inputs. Without one, they may be anything, and must be given. */
  schema?(item: T, tools: ToolSchemas): JsonObject | undefined;
  /** Its result, where that is not simply its effect's value. */
  resultOf?(value: Json): Json;
  /** The variables that it sets if it maps no outputs. By default, they are the members of its result. */
  unmapped?(result: Json, effect: Effect): JsonObject;
}

export function valuesOf({ inputs }: Mappings, scope: TermScope, given: JsonObject = {}): JsonObject {
  const values = inputs.map(
    ({ name, value }) => [name, value === undefined ? own(given, name) : valueOf(value, scope)] as const,
  );
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

/** What a person or a child run is handed: the task's inputs, or else every variable. */
export function handedVariables(item: Mappings, { scope, inputs }: TaskContext): JsonObject {
  return item.inputs.length > 0 ? valuesOf(item, scope, inputs) : scope.variables;
}
