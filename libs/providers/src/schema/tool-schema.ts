import { hash } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';
import { plainRoot, resolveRef } from './root.ts';

export interface AdaptedSchema {
  /** A guide for the model. It may accept more than the tool's own schema, which is checked before a call. */
  readonly schema: JsonObject;
  /** The original of each property key that had to be renamed. */
  readonly aliases: ReadonlyMap<string, string>;
}

const ONE_SCHEMA = new Set([
  ...['items', 'contains', 'unevaluatedItems', 'not', 'if', 'then', 'else'],
  ...['additionalProperties', 'unevaluatedProperties', 'propertyNames'],
]);
const SCHEMA_LIST = new Set(['anyOf', 'oneOf', 'allOf', 'prefixItems']);
const SCHEMA_MAP = new Set(['patternProperties', 'dependentSchemas']);
/** Definitions that are in use come back under `$defs`, and `additionalItems` as `items`. */
const DROPPED = new Set(['$schema', '$id', '$anchor', '$comment', '$defs', 'definitions', 'additionalItems']);

/** A run offers the same tools in every turn. */
const adapted = new WeakMap<JsonObject, AdaptedSchema & { propertyKey: RegExp }>();

/** Rewrites a tool's schema as JSON Schema 2020-12 with a plain object root, and keys within `propertyKey`. */
export function adaptToolSchema(root: JsonObject, propertyKey: RegExp): AdaptedSchema {
  let entry = adapted.get(root);
  if (entry?.propertyKey !== propertyKey) {
    entry = { ...rewrite(root, propertyKey), propertyKey };
    adapted.set(root, entry);
  }
  return { schema: entry.schema, aliases: entry.aliases };
}

/** Undoes the renaming in a model's arguments. An alias ends in a hash, so other data has no such key. */
export function restoreKeys(args: JsonObject, aliases: AdaptedSchema['aliases']): JsonObject {
  const restore = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(restore);
    return isJsonObject(value) ? restoreKeys(value, aliases) : value;
  };
  return Object.fromEntries(
    Object.entries(args).map(([key, value = null]) => [aliases.get(key) ?? key, restore(value)]),
  );
}

function rewrite(root: JsonObject, propertyKey: RegExp): AdaptedSchema {
  const aliases = new Map<string, string>();
  // Merging the root and renaming keys would break pointers, so whatever a `$ref` names moves to `$defs`.
  const referenced = new Map<JsonObject, string>();

  function safeKey(key: string): string {
    if (propertyKey.test(key)) return key;
    const readable = key.replace(/\W+/g, '_').replace(/^(?=\d)/, '_');
    const alias = `${readable.slice(0, 55)}_${hash('sha256', key).slice(0, 8)}`;
    aliases.set(alias, key);
    return alias;
  }

  function moveRef(ref: Json | undefined): string | undefined {
    const target = resolveRef(root, ref);
    if (!target) return undefined;
    const name = referenced.get(target) ?? `def${referenced.size + 1}`;
    referenced.set(target, name);
    return `#/$defs/${name}`;
  }

  function rewriteMap(map: Json | undefined, rename: (key: string) => string): JsonObject {
    const entries = isJsonObject(map) ? Object.entries(map) : [];
    return Object.fromEntries(entries.map(([key, schema]) => [rename(key), rewriteSchema(schema)]));
  }

  /** Gives `undefined` to leave the keyword out. */
  function rewriteKeyword(keyword: string, value: Json | undefined): Json | undefined {
    if (DROPPED.has(keyword)) return undefined;
    if (ONE_SCHEMA.has(keyword)) return value === false ? value : rewriteSchema(value);
    if (SCHEMA_LIST.has(keyword)) return Array.isArray(value) ? value.map(rewriteSchema) : undefined;
    if (SCHEMA_MAP.has(keyword)) return rewriteMap(value, (key) => key);
    switch (keyword) {
      case '$ref':
        return moveRef(value);
      case 'properties':
        return rewriteMap(value, safeKey);
      // Drafts 3 and 4 had booleans in these three.
      case 'required':
        return Array.isArray(value) ? value.filter((key) => typeof key === 'string').map(safeKey) : undefined;
      case 'exclusiveMinimum':
      case 'exclusiveMaximum':
        return typeof value === 'number' ? value : undefined;
      // A bound that no double holds arrives as a string of its digits.
      case 'minimum':
      case 'maximum':
        return typeof value === 'number' ? value : undefined;
      case 'type':
        return value === 'any' ? undefined : value;
      default:
        return value;
    }
  }

  function rewriteSchema(schema: Json | undefined): JsonObject {
    if (!isJsonObject(schema)) return {};
    return Object.fromEntries(
      Object.entries(withItems(schema))
        .map(([keyword, value]) => [keyword, rewriteKeyword(keyword, value)] as const)
        .filter(([, value]) => value !== undefined),
    );
  }

  const schema = rewriteSchema(plainRoot(root));
  const $defs: JsonObject = {};
  // The map grows while it is walked, as definitions refer to others.
  for (const [target, name] of referenced) $defs[name] = rewriteSchema(target);
  return { schema: referenced.size > 0 ? { ...schema, $defs } : schema, aliases };
}

/** Gives every array a schema for its `items`, and a tuple its 2020-12 spelling. */
function withItems(schema: JsonObject): JsonObject {
  if (Array.isArray(schema.items)) return { ...schema, prefixItems: schema.items, items: {} };
  const isArray = [schema.type].flat().includes('array');
  return isArray && !isJsonObject(schema.items) ? { ...schema, items: {} } : schema;
}
