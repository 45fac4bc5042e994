import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';

/** The part of JSON Schema that a provider can hold a model to, beyond what all of them can. */
export interface OutputRules {
  readonly keywords: readonly string[];
  /** How many properties, in the whole schema, may be left out of `required`. */
  readonly optionalProperties: number;
}

const EVERYWHERE = [
  ...['type', 'enum', 'anyOf', 'title', 'description'],
  ...['properties', 'required', 'additionalProperties', 'items'],
];
// The lowest limits among the providers.
const MAX_DEPTH = 10;
const MAX_UNIONS = 16;

/**
 * The schema with its objects closed, or `undefined` if the provider could not enforce all of it.
 * Every answer that matches the result matches the original.
 */
export function nativeSchema({ $schema, ...root }: JsonObject, rules: OutputRules): JsonObject | undefined {
  const known = new Set([...EVERYWHERE, ...rules.keywords]);
  const native = structuredClone(root);
  let optional = 0;
  let unions = 0;

  function close(schema: Json | undefined, depth: number): boolean {
    if (!isJsonObject(schema) || depth > MAX_DEPTH) return false;
    if (!Object.keys(schema).every((keyword) => known.has(keyword))) return false;
    if (Array.isArray(schema.enum) && !schema.enum.every(isLabel)) return false;
    if (schema.anyOf || Array.isArray(schema.type)) unions += 1;
    if (Array.isArray(schema.anyOf)) {
      return !schema.type && schema.anyOf.every((branch) => close(branch, depth + 1));
    }
    const types = [schema.type].flat();
    if (types.includes('array') && !close(schema.items, depth + 1)) return false;
    return types.includes('object') ? closeObject(schema, depth) : schema.type !== undefined;
  }

  function closeObject(schema: JsonObject, depth: number): boolean {
    const { properties, required = [], additionalProperties } = schema;
    // An object that invites keys of the model's choosing cannot be closed.
    if (!isJsonObject(properties) || additionalProperties || !Array.isArray(required)) return false;
    if (!required.every((key) => typeof key === 'string' && Object.hasOwn(properties, key))) return false;
    const members = Object.values(properties);
    optional += members.length - required.length;
    schema.additionalProperties = false;
    return members.length > 0 && members.every((member) => close(member, depth + 1));
  }

  const fits = native.type === 'object' && close(native, 1);
  return fits && optional <= rules.optionalProperties && unions <= MAX_UNIONS ? native : undefined;
}

function isLabel(value: Json): boolean {
  return typeof value === 'string' || typeof value === 'number';
}
