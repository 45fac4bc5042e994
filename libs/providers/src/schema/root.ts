import { unescape } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject } from '@pawl/kernel';

/** What a schema says of an object's properties, its branches included. */
interface Shape {
  readonly properties: readonly (readonly [string, Json | undefined])[];
  readonly required: readonly Json[];
}

const BRANCHING = ['$ref', 'allOf', 'anyOf', 'oneOf'];
const NOT_AT_ROOT = new Set([...BRANCHING, 'enum', 'const', 'not']);

/** The schema that a `$ref` such as `#/$defs/item` points to, if it is inside `root`. */
export function resolveRef(root: JsonObject, ref: Json | undefined): JsonObject | undefined {
  if (typeof ref !== 'string' || !/^#(\/|$)/.test(ref)) return undefined;
  let node: Json | undefined = root;
  for (const step of unescape(ref).split('/').slice(1)) {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    if (Array.isArray(node)) node = node[Number(key)];
    else node = isJsonObject(node) && Object.hasOwn(node, key) ? node[key] : undefined;
  }
  return isJsonObject(node) ? node : undefined;
}

/** One object schema that accepts all that `root` does. Providers take no other kind of root. */
export function plainRoot(root: JsonObject): JsonObject {
  const kept = Object.fromEntries(Object.entries(root).filter(([keyword]) => !NOT_AT_ROOT.has(keyword)));
  if (!BRANCHING.some((keyword) => keyword in root)) {
    return { ...kept, type: 'object', properties: root.properties ?? {} };
  }

  const notes = typeof root.description === 'string' ? [root.description] : [];
  const seen = new Set<JsonObject>();

  function shapeOf(node: Json | undefined): Shape {
    if (!isJsonObject(node) || seen.has(node)) return { properties: [], required: [] };
    seen.add(node);
    const own = {
      properties: isJsonObject(node.properties) ? Object.entries(node.properties) : [],
      required: list(node.required),
    };
    const parts = [
      own,
      ...[resolveRef(root, node.$ref), ...list(node.allOf)].map(shapeOf),
      ...[node.anyOf, node.oneOf].map((branches) => eitherOf(list(branches).map(shapeOf))),
    ];
    return {
      properties: parts.flatMap((part) => part.properties),
      required: [...new Set(parts.flatMap((part) => part.required))],
    };
  }

  function eitherOf(branches: Shape[]): Shape {
    const sets = new Set(branches.map((branch) => JSON.stringify(branch.required)));
    if (sets.size > 1) notes.push(`Give every property of one of these sets: ${[...sets].join(', ')}.`);
    return {
      properties: branches.flatMap((branch) => branch.properties),
      required: (branches[0]?.required ?? []).filter((key) =>
        branches.every((branch) => branch.required.includes(key)),
      ),
    };
  }

  const { properties, required } = shapeOf(root);
  return {
    ...kept,
    type: 'object',
    properties: mergeProperties(properties),
    required: [...required],
    ...(notes.length > 0 && { description: notes.join(' ') }),
  };
}

/** A key that branches define differently may take any of their forms. */
function mergeProperties(properties: Shape['properties']): JsonObject {
  const forms = new Map<string, Map<string, Json>>();
  for (const [key, schema = {}] of properties) {
    forms.set(key, (forms.get(key) ?? new Map<string, Json>()).set(JSON.stringify(schema), schema));
  }
  return Object.fromEntries(
    [...forms].map(([key, distinct]) => {
      const anyOf = [...distinct.values()];
      return [key, anyOf.length === 1 ? anyOf[0] : { anyOf }];
    }),
  );
}

function list(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}
