import { isJsonObject, type JsonObject } from '@pawl/kernel';
import { HEADER_NAME, subschemasOf } from '@pawl/schema';

const KEYWORD = 'x-mcp-header';
const MIRRORED_TYPES: readonly unknown[] = ['string', 'integer', 'boolean'];

/**
 * Revision 2026-07-28 forbids a client to use a tool whose `x-mcp-header` marks are invalid. Each must be a
 * header name of its own, on a plain value that is reached through `properties` alone.
 */
export function hasValidHeaderMarks(schema: JsonObject): boolean {
  const marked = [...subschemasOf(schema)].filter((each) => KEYWORD in each);
  if (marked.length === 0) return true;
  const reachable = new Set(propertiesWithin(schema));
  const names = marked.flatMap((each) => {
    const name = each[KEYWORD];
    const isValid = typeof name === 'string' && HEADER_NAME.test(name) && MIRRORED_TYPES.includes(each.type);
    return isValid && reachable.has(each) ? name.toLowerCase() : [];
  });
  return new Set(names).size === marked.length;
}

function propertiesWithin({ properties }: JsonObject): JsonObject[] {
  const direct = isJsonObject(properties) ? Object.values(properties).filter(isJsonObject) : [];
  return direct.flatMap((each) => [each, ...propertiesWithin(each)]);
}
