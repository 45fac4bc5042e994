import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';

/** The keywords, of any draft, whose value is a schema or a list of schemas. */
const HOLD_SCHEMAS = new Set([
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'extends'],
  ...['items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
]);
/** The keywords whose value has a schema for each name. */
export const HOLD_NAMED_SCHEMAS = new Set([
  ...['properties', 'patternProperties', 'dependencies', 'dependentSchemas'],
  ...['$defs', 'definitions'],
]);

/** A schema and every schema inside it. Each is given before its members are read, so it may be changed. */
export function* subschemasOf(schema: Json | undefined): Generator<JsonObject> {
  if (Array.isArray(schema)) for (const each of schema) yield* subschemasOf(each);
  if (!isJsonObject(schema)) return;
  yield schema;
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLD_SCHEMAS.has(keyword)) yield* subschemasOf(value);
    if (!HOLD_NAMED_SCHEMAS.has(keyword) || !isJsonObject(value)) continue;
    for (const each of Object.values(value)) yield* subschemasOf(each);
  }
}
