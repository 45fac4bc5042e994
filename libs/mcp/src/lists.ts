import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { toJson } from '@pawl/connectors';
import { isJsonObject, type Capability, type JsonObject } from '@pawl/kernel';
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
const NO_SUCH_METHOD: number = ErrorCode.MethodNotFound;

/** Looser than the SDK's, which refuses a whole list for one schema that has no `type` at its root. */
const tool = z.object({
  name: z.string().min(1),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.custom<JsonObject>(isJsonObject).nullish(),
  execution: z.object({ taskSupport: z.string().optional() }).nullish(),
});

/** By full name, in order. A tool that cannot be used is left out, and the others stay. */
export async function listTools(
  session: Session,
  namespace: string,
  leftOut: (tool: unknown) => void,
): Promise<Map<string, Capability>> {
  const listed = session.capabilities.tools ? await list(session, 'tools') : [];
  const capabilities = listed.flatMap((entry) => {
    const capability = capabilityOf(namespace, entry);
    if (!capability) leftOut(entry.name);
    return capability ?? [];
  });
  return new Map(capabilities.sort((a, b) => (a.name < b.name ? -1 : 1)).map((each) => [each.name, each]));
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

function capabilityOf(namespace: string, entry: unknown): Capability | undefined {
  try {
    const { name, title, description, inputSchema, execution } = tool.parse(toJson(entry));
    if (execution?.taskSupport === 'required') return undefined;
    return {
      name: `${namespace}:${name}`,
      description: texts([description, title])[0] ?? name,
      schema: inputSchema ?? { type: 'object' },
    };
  } catch {
    return undefined;
  }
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
    cursor = typeof page.nextCursor === 'string' ? page.nextCursor : undefined;
  } while (cursor);
  return pages.flat();
}

function texts(values: readonly unknown[]): string[] {
  return [...new Set(values)].filter((value): value is string => typeof value === 'string' && value !== '');
}
