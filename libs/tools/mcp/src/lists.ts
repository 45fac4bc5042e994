import { ProtocolErrorCode } from '@modelcontextprotocol/client';
import { toJson } from '@pawl/connectors';
import { isJsonObject, LIMITS, type Capability, type JsonObject } from '@pawl/kernel';
import { subschemasOf } from '@pawl/schema';
import { z } from 'zod';
import { hasValidHeaderMarks } from './argument-headers.ts';
import { Refusal } from './refusal.ts';
import type { Session } from './session.ts';

const LISTS = {
  tools: 'tools/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
} as const;

const MOST_PAGES = 100;
/** Of a server with more resources than this, their folders are registered instead. */
const MOST_PREFIXES = 100;
const BOUND = /^((min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|multipleOf)$/;
const NO_SUCH_METHOD: number = ProtocolErrorCode.MethodNotFound;

/** Looser than the SDK's, which refuses a whole list for one schema that has no `type` at its root. */
const tool = z.object({
  name: z.string().min(1),
  title: z.unknown().optional(),
  description: z.unknown().optional(),
  inputSchema: z
    .union([z.custom<JsonObject>(isJsonObject), z.tuple([]).transform(() => undefined)])
    .nullish(),
  annotations: z.custom<JsonObject>(isJsonObject).optional().catch(undefined),
  execution: z.object({ taskSupport: z.unknown().optional() }).optional().catch(undefined),
});

export interface ListedTool {
  readonly capability: Capability;
  /** Whether the server says that the tool only reads, or that a second call changes nothing more. */
  readonly safeToRepeat: boolean;
}

/** By full name, in order. A tool that cannot be used is left out, and the others stay. */
export async function listTools(
  session: Session,
  namespace: string,
  leftOut: (tool: unknown) => void,
): Promise<Map<string, ListedTool>> {
  const listed = session.capabilities.tools ? await list(session, 'tools') : [];
  const tools = listed.flatMap((entry) => {
    const usable = readTool(namespace, entry, session);
    if (!usable) leftOut(entry.name);
    return usable ? [[usable.capability.name, usable] as const] : [];
  });
  return new Map(tools.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Its resources, its templates up to their first variable, and the schemes of both. A list that fails adds none. */
export async function listPrefixes(
  session: Session,
  failed: (method: string, error: unknown) => void,
): Promise<string[]> {
  if (!session.capabilities.resources) return [];
  const listOrNone = (key: keyof typeof LISTS): Promise<JsonObject[]> =>
    list(session, key).catch((error: unknown) => {
      failed(LISTS[key], error);
      return [];
    });
  const [resources, templates] = await Promise.all([
    listOrNone('resources'),
    listOrNone('resourceTemplates'),
  ]);
  const uris = texts(resources.map(({ uri }) => uri));
  const stems = texts(templates.map(({ uriTemplate }) => uriTemplate)).map((each) => each.split('{', 1)[0]);
  const folders = uris.map((uri) => uri.slice(0, uri.lastIndexOf('/') + 1));
  const schemes = texts([...uris, ...stems]).map((uri) => uri.slice(0, uri.indexOf(':') + 1));
  const few = [uris, texts(folders)].find(({ length }) => length <= MOST_PREFIXES) ?? [];
  return texts([...schemes, ...stems, ...few]).sort();
}

function readTool(namespace: string, entry: unknown, session: Session): ListedTool | undefined {
  try {
    const { name, title, description, inputSchema, annotations, execution } = tool.parse(toJson(entry));
    if (execution?.taskSupport === 'required') return undefined;
    const schema = inputSchema ? mendSchema(inputSchema) : { type: 'object' };
    if (session.mirrorsArguments && !hasValidHeaderMarks(schema)) return undefined;
    const hasFormats = [...subschemasOf(schema)].some(({ format }) => format !== undefined);
    return {
      capability: {
        name: `${namespace}:${name}`,
        description: texts([description, title])[0] ?? name,
        schema,
        ...(hasFormats && { checksOwnFormats: true }),
        ...(annotations?.readOnlyHint === true && { readOnly: true }),
      },
      safeToRepeat: annotations?.readOnlyHint === true || annotations?.idempotentHint === true,
    };
  } catch {
    return undefined;
  }
}

/** PHP writes an empty object as `[]`, and Go an empty list as `null`. A provider would refuse either. */
function mendSchema(listed: JsonObject): JsonObject {
  const schema = withNumericBounds(listed);
  for (const each of subschemasOf(schema) as Iterable<Record<string, unknown>>) {
    const { properties } = each;
    if (properties === null || (Array.isArray(properties) && properties.length === 0)) each.properties = {};
    if (each.required === null) delete each.required;
  }
  return schema;
}

/** A bound such as the largest 64-bit integer has arrived as its digits, and a schema needs a number there. */
function withNumericBounds(schema: JsonObject): JsonObject {
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) => {
    if (!BOUND.test(key) || typeof value !== 'string' || !/^-?\d[\d.eE+-]*$/.test(value)) return value;
    return Number.isFinite(Number(value)) ? Number(value) : undefined;
  }) as JsonObject;
}

async function list(session: Session, key: keyof typeof LISTS): Promise<JsonObject[]> {
  const pages: JsonObject[][] = [];
  const cursors = new Set<string | undefined>();
  let cursor: string | undefined;
  do {
    if (pages.length === MOST_PAGES) throw new Error(`${LISTS[key]} has more than ${MOST_PAGES} pages.`);
    const page = await session.request(LISTS[key], { cursor }).catch((error: unknown) => {
      if (error instanceof Refusal && error.code === NO_SUCH_METHOD) return { [key]: [] };
      throw error;
    });
    // An empty list may be written as `null`, or left out with the rest of the result.
    const isEmpty = isJsonObject(page) && (page[key] === null || Object.keys(page).length === 0);
    const items = isEmpty ? [] : isJsonObject(page) && page[key];
    if (!isJsonObject(page) || !Array.isArray(items)) throw new Error(`${LISTS[key]} gave no list.`);
    pages.push(items.filter(isJsonObject));
    cursors.add(cursor);
    if (key === 'tools' && pages.flat().length > LIMITS.namespaceTools)
      throw new Error(`It lists more than ${LIMITS.namespaceTools} tools.`);
    cursor = typeof page.nextCursor === 'string' ? page.nextCursor : undefined;
    // Some servers give the last page's cursor again.
  } while (cursor && !cursors.has(cursor));
  return pages.flat();
}

function texts(values: readonly unknown[]): string[] {
  return [...new Set(values)].filter((value): value is string => typeof value === 'string' && value !== '');
}
