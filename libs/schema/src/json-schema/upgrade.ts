import { isJsonObject, own, type Json, type JsonObject } from '@pawl/kernel';
import { HOLD_NAMED_SCHEMAS, subschemasOf } from './subschemas.ts';

export const BOUNDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];
const NUMERAL = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Rewrites, in place, what drafts 3 and 4 and OpenAPI 3.0 say differently from the drafts that Ajv knows. */
export function upgradeSchema(root: JsonObject): void {
  for (const schema of subschemasOf(root)) {
    dropUnsetKeywords(schema);
    upgradeBounds(schema);
    upgradeRequired(schema);
    upgradeDraft3(schema);
    exposeProtoProperty(schema);
  }
}

/** Some libraries write null for a keyword that is not set, and PHP writes an empty object as `[]`. */
function dropUnsetKeywords(schema: JsonObject): void {
  for (const [keyword, value] of Object.entries(schema)) {
    const isEmptyObject = HOLD_NAMED_SCHEMAS.has(keyword) && Array.isArray(value) && value.length === 0;
    // In YAML, `type: null` is a mistake for `type: "null"`, which must not come to mean any type.
    const isUnset = value === null && keyword !== 'const' && keyword !== 'type';
    if (isEmptyObject || isUnset) Reflect.deleteProperty(schema, keyword);
  }
  // OpenAPI gives `nullable` no meaning without a type, and Ajv refuses it there.
  if (schema.type === undefined) delete schema.nullable;
}

function upgradeBounds(schema: JsonObject): void {
  // A bound such as 2^63 - 1 arrives as a string of its digits. The nearest double serves for a comparison.
  for (const keyword of BOUNDS) {
    const bound = schema[keyword];
    if (typeof bound === 'string' && NUMERAL.test(bound)) schema[keyword] = Number(bound);
  }
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof schema[flag] !== 'boolean') continue;
    if (schema[flag] && schema[bound] !== undefined) schema[flag] = Number(schema[bound]);
    else Reflect.deleteProperty(schema, flag);
  }
}

/** Draft 3 has `required: true` on the property itself. */
function upgradeRequired(schema: JsonObject): void {
  if (typeof schema.required === 'boolean') delete schema.required;
  const flagged = Object.entries(isJsonObject(schema.properties) ? schema.properties : {})
    .filter(([, property]) => isJsonObject(property) && property.required === true)
    .map(([name]) => name);
  if (flagged.length > 0) schema.required = [...new Set([...listOf(schema.required), ...flagged])];
}

function upgradeDraft3(schema: JsonObject): void {
  if (schema.type === 'any') delete schema.type;
  const conditions = [
    ...listOf(schema.extends).filter(isJsonObject),
    ...listOf(schema.disallow).map((type) => ({ not: isJsonObject(type) ? type : { type } })),
    ...listOf(schema.divisibleBy).map((multipleOf) => ({ multipleOf })),
  ];
  if (conditions.length > 0) schema.allOf = [...listOf(schema.allOf), ...conditions];
  delete schema.extends;
  delete schema.disallow;
  delete schema.divisibleBy;
}

/** Ajv skips a property named `__proto__`, but not a pattern that matches that name. */
function exposeProtoProperty(schema: JsonObject): void {
  const property = isJsonObject(schema.properties) ? own(schema.properties, '__proto__') : undefined;
  if (property === undefined) return;
  schema.patternProperties = { ...(schema.patternProperties as JsonObject), '^__proto__$': property };
}

function listOf(value: Json | undefined): Json[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}
