import type { Json, JsonObject } from '@pawl/kernel';
import { listOf } from './members.ts';

const TYPES = new Set(['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']);
const COUNTS = ['minLength', 'maxLength', 'minItems', 'maxItems', 'maxProperties'];
const BOUNDS = [
  ['minimum', 'exclusiveMinimum'],
  ['maximum', 'exclusiveMaximum'],
] as const;
const LONGEST_TEXT = 200;
const LONGEST_ENUM_CHARS = 2000;

/**
 * The keywords of a schema that hold no other schema, as JSON Schema 2020-12 writes them. One that is
 * malformed or too long is dropped: the API still checks what the tool does not.
 */
export function plainKeywords(schema: JsonObject): JsonObject {
  const kept: JsonObject = {};
  const types = [...new Set([schema.type].flat())].map((type) => (type === null ? 'null' : type));
  if (types.length > 0 && types.every((type) => typeof type === 'string' && TYPES.has(type)))
    kept.type = (types.length === 1 ? types[0] : types) as Json;

  const values = schema.const === undefined ? listOf(schema.enum) : [schema.const];
  if (
    values.length > 0 &&
    values.every(isShortScalar) &&
    JSON.stringify(values).length <= LONGEST_ENUM_CHARS
  ) {
    // In YAML, the text 1 or true is often left without its quotes.
    const asTyped = values.map((value) => (kept.type === 'string' && value !== null ? String(value) : value));
    kept.enum = [...new Set(asTyped)];
  }
  for (const key of COUNTS) {
    const count = numberOf(schema[key]);
    if (Number.isSafeInteger(count) && count >= 0) kept[key] = count;
  }
  for (const [bound, exclusive] of BOUNDS) {
    const [limit, exclusiveLimit] = [numberOf(schema[bound]), numberOf(schema[exclusive])];
    // In OpenAPI 3.0, the exclusive keyword is a flag on the other.
    if (Number.isFinite(limit)) kept[schema[exclusive] === true ? exclusive : bound] = limit;
    if (Number.isFinite(exclusiveLimit)) kept[exclusive] = exclusiveLimit;
  }
  const multipleOf = numberOf(schema.multipleOf);
  if (Number.isFinite(multipleOf) && multipleOf > 0) kept.multipleOf = multipleOf;
  const { uniqueItems, format, pattern, default: fallback, deprecated } = schema;
  if (uniqueItems === true) kept.uniqueItems = true;
  if (deprecated === true) kept.deprecated = true;
  if (typeof format === 'string' && isShortScalar(format)) kept.format = format;
  if (typeof pattern === 'string' && isShortScalar(pattern) && isPattern(pattern)) kept.pattern = pattern;
  if (fallback !== null && isShortScalar(fallback)) kept.default = fallback;
  return kept;
}

/** Also one in quotes. Anything else is `NaN`. */
function numberOf(value: Json | undefined): number {
  return typeof value === 'number' || (typeof value === 'string' && /\d/.test(value)) ? Number(value) : NaN;
}

function isShortScalar(value: Json | undefined): value is string | number | boolean | null {
  if (typeof value === 'string') return value.length <= LONGEST_TEXT;
  return value === null || typeof value === 'boolean' || Number.isFinite(value);
}

function isPattern(source: string): boolean {
  try {
    new RegExp(source, 'u');
    return true;
  } catch {
    return false;
  }
}
