import type { Capability, JsonObject } from '@pawl/kernel';
import { subschemasOf } from './subschemas.ts';

/** The schema that Pawl holds a tool's arguments to. A model is shown the whole one. */
export function schemaToCheck({
  schema,
  checksOwnFormats,
}: Pick<Capability, 'schema' | 'checksOwnFormats'>): JsonObject {
  if (!checksOwnFormats) return schema;
  const copy = JSON.parse(JSON.stringify(schema)) as JsonObject;
  const parts = [...subschemasOf(copy)] as Record<string, unknown>[];
  const hasFormat = (part: unknown): boolean =>
    [...subschemasOf(part as JsonObject)].some(({ format }) => format !== undefined);
  for (const part of parts) {
    // Without their formats these would refuse more, since several branches would match, or a condition always would.
    if (hasFormat(part.not)) delete part.not;
    if (hasFormat(part.if)) {
      delete part.if;
      delete part.then;
      delete part.else;
    }
    if (hasFormat(part.oneOf)) {
      part.anyOf ??= part.oneOf;
      delete part.oneOf;
    }
  }
  for (const part of parts) delete part.format;
  return copy;
}
