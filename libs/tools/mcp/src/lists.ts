import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { toJson } from '@pawl/connectors';
import { isJsonObject, LIMITS, type Capability, type JsonObject } from '@pawl/kernel';
import { z } from 'zod';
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
const NO_SUCH_METHOD: number = ErrorCode.MethodNotFound;

/** Looser than the SDK's, which refuses a whole list for one schema that has no `type` at its root. */
const tool = z.object({
  name: z.string().min(1),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.custom<JsonObject>(isJsonObject).nullish(),
  annotations: z.custom<JsonObject>(isJsonObject).optional().catch(undefined),
  execution: z.object({ taskSupport: z.string().optional() }).nullish(),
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
    const usable = readTool(namespace, entry);
    if (!usable) leftOut(entry.name);
    return usable ? [[usable.capability.name, usable] as const] : [];
  });
  return new Map(tools.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Its resources, its templates up to their first variable, and the schemes of both. */
export async function listPrefixes(session: Session): Promise<string[]> {
  if (!session.capabilities.resources) return [];
  const [resources, templates] = await Promise.all([
    list(session, 'resources'),
    list(session, 'resourceTemplates'),
  ]);
  const uris = texts(resources.map(({ uri }) => uri));
  const stems = texts(templates.map(({ uriTemplate }) => uriTemplate)).map((each) => each.split('{', 1)[0]);
  const folders = uris.map((uri) => uri.slice(0, uri.lastIndexOf('/') + 1));
  const schemes = texts([...uris, ...stems]).map((uri) => uri.slice(0, uri.indexOf(':') + 1));
  const few = [uris, texts(folders)].find(({ length }) => length <= MOST_PREFIXES) ?? [];
  return texts([...schemes, ...stems, ...few]).sort();
}

function readTool(namespace: string, entry: unknown): ListedTool | undefined {
  try {
    const { name, title, description, inputSchema, annotations, execution } = tool.parse(toJson(entry));
    if (execution?.taskSupport === 'required') return undefined;
    return {
      capability: {
        name: `${namespace}:${name}`,
        description: texts([description, title])[0] ?? name,
        schema: inputSchema ? withNumericBounds(inputSchema) : { type: 'object' },
        ...(annotations?.readOnlyHint === true && { readOnly: true }),
      },
      safeToRepeat: annotations?.readOnlyHint === true || annotations?.idempotentHint === true,
    };
  } catch {
    return undefined;
  }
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
  let cursor: string | undefined;
  do {
    if (pages.length === MOST_PAGES) throw new Error(`${LISTS[key]} has more than ${MOST_PAGES} pages.`);
    const page = await session.request({ method: LISTS[key], params: { cursor } }).catch((error: unknown) => {
      if (error instanceof Refusal && error.code === NO_SUCH_METHOD) return { [key]: [] };
      throw error;
    });
    if (!isJsonObject(page) || !Array.isArray(page[key])) throw new Error(`${LISTS[key]} gave no list.`);
    pages.push(page[key].filter(isJsonObject));
    if (key === 'tools' && pages.flat().length > LIMITS.namespaceTools)
      throw new Error(`It lists more than ${LIMITS.namespaceTools} tools.`);
    cursor = typeof page.nextCursor === 'string' ? page.nextCursor : undefined;
  } while (cursor);
  return pages.flat();
}

function texts(values: readonly unknown[]): string[] {
  return [...new Set(values)].filter((value): value is string => typeof value === 'string' && value !== '');
}
