/** Simpler forms of an adapted schema, for a server that refuses it. What they leave out is said in words. */
import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';

const KEPT = new Set(['type', 'description', 'required', '$ref']);

/** Keeps the structure, and moves every other keyword into the description beside it. */
export function withoutConstraints(schema: Json | undefined): JsonObject {
  if (!isJsonObject(schema)) return {};
  const plain: JsonObject = {};
  const notes: string[] = [];
  for (const [keyword, value = null] of Object.entries(schema)) {
    if (KEPT.has(keyword) || (keyword === 'enum' && isListOfStrings(value))) plain[keyword] = value;
    else if (keyword === 'items') plain.items = withoutConstraints(value);
    else if (keyword === 'properties' || keyword === '$defs')
      plain[keyword] = mapSchemas(value, withoutConstraints);
    else if ((keyword === 'anyOf' || keyword === 'oneOf') && Array.isArray(value) && !plain.anyOf)
      plain.anyOf = value.map(withoutConstraints);
    else notes.push(`${keyword}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  }
  if (notes.length === 0) return plain;
  const description = typeof plain.description === 'string' ? `${plain.description} ` : '';
  return { ...plain, description: `${description}(${notes.join('; ')})` };
}

/** Only the names of the arguments, and the type of each that has just one. */
export function namesAndTypes({ properties, required }: JsonObject): JsonObject {
  const names = mapSchemas(properties, typeOnly);
  const known = Array.isArray(required)
    ? required.filter((key) => typeof key === 'string' && key in names)
    : [];
  return { type: 'object', properties: names, required: known };
}

function typeOnly(schema: Json | undefined): JsonObject {
  const { type, items }: JsonObject = isJsonObject(schema) ? schema : {};
  const [only, ...others] = [type].flat().filter((name) => name !== 'null');
  if (typeof only !== 'string' || others.length > 0) return {};
  return only === 'array' ? { type: only, items: typeOnly(items) } : { type: only };
}

function mapSchemas(map: Json | undefined, change: (schema: Json | undefined) => JsonObject): JsonObject {
  const entries = isJsonObject(map) ? Object.entries(map) : [];
  return Object.fromEntries(entries.map(([key, schema]) => [key, change(schema)]));
}

function isListOfStrings(value: Json): boolean {
  return Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === 'string' && item);
}
