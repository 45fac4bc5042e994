import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import {
  $RefParser,
  getJsonSchemaRefParserDefaultOptions,
  type FileInfo,
} from '@apidevtools/json-schema-ref-parser';
import { isJsonObject, messageOf, type Json, type JsonObject } from '@pawl/kernel';
import { withPasteTraces } from '@pawl/schema';
import { objectOf, shorten } from './members.ts';

/** An OpenAPI document, with the local files that it refers to. */
export interface ApiDocument {
  readonly root: JsonObject;
  /** What a `$ref` of the document names, the same object each time. Throws the reason if there is nothing. */
  target(ref: string): Json;
  /** The object itself or, for a reference, its target under the reference's own members. */
  follow(value: Json | undefined): JsonObject;
}

const LARGEST_FILE_BYTES = 128 * 1024 * 1024;
/** Files get an origin of their own, so the parser takes no other address for a file, and fetches nothing. */
const LOCAL = 'local://files';

/** Throws the reason if the file is no OpenAPI 3.0 or 3.1. A broken reference fails only where it is followed. */
export async function readDocument(file: string): Promise<ApiDocument> {
  const rootUrl = LOCAL + pathToFileURL(file).pathname;
  const failures = new Map<string, string>();
  const targets = new Map<string, Json>();
  let root: JsonObject | undefined;

  const load = async ({ url }: FileInfo): Promise<JsonObject> => {
    try {
      if (root && !/\.(json|ya?ml)$/i.test(url)) throw new Error('Only JSON and YAML files are read.');
      const content = await parseFile(fileURLToPath(`file://${url.slice(LOCAL.length)}`));
      root ??= checkVersion(content);
      // YAML reads an unquoted 3.1 as a number.
      normalize(content, url, /^"?3\.1/.test(JSON.stringify(root.openapi)), targets);
      return content;
    } catch (error) {
      failures.set(url, messageOf(error));
      throw error;
    }
  };
  const parser = new $RefParser();
  await parser
    .resolve(rootUrl, {
      continueOnError: true,
      resolve: {
        file: false,
        http: false,
        local: { order: 1, canRead: ({ url }: FileInfo) => url.startsWith(`${LOCAL}/`), read: load },
      },
      parse: { loaded: { order: 1, canParse: true, allowEmpty: true, parse: ({ data }: FileInfo) => data } },
    })
    .catch((error: unknown) => {
      if (!root) throw new Error(failures.values().next().value ?? messageOf(error));
    });
  if (!root) throw new Error(failures.values().next().value);

  const lookUp = (ref: string): Json => {
    const [url = ''] = ref.split('#');
    try {
      const found = parser.$refs.get(ref) as unknown;
      const isUsable = isJsonObject(found) && !(found instanceof Error) && typeof found.$ref !== 'string';
      if (isUsable || typeof found === 'boolean') return found;
    } catch {
      // The parser's own message shows addresses that the document does not have.
    }
    const reason = url.startsWith(LOCAL) ? 'It leads to nothing.' : 'Only local files are read.';
    const shown = ref.replace(rootUrl, '').replace(LOCAL, '');
    throw new Error(`The $ref ${shorten(shown, 300)} cannot be followed. ${failures.get(url) ?? reason}`);
  };
  const target = (ref: string): Json => {
    const found = targets.get(ref) ?? lookUp(ref);
    targets.set(ref, found);
    return found;
  };
  return {
    root,
    target,
    follow(value) {
      const { $ref, ...rest } = objectOf(value);
      return typeof $ref === 'string' ? { ...objectOf(target($ref)), ...rest } : objectOf(value);
    },
  };
}

async function parseFile(path: string): Promise<JsonObject> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw new Error('There is no such file.');
  if (stats.size > LARGEST_FILE_BYTES)
    throw new Error(`The file is larger than ${LARGEST_FILE_BYTES} bytes.`);
  const bytes = await readFile(path);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('The file is not UTF-8 text. Save it as UTF-8.');
  const content = await parseText(new TextDecoder().decode(bytes), path);
  if (isJsonObject(content)) return content;
  throw new Error('The file holds no JSON or YAML object.');
}

async function parseText(data: string, url: string): Promise<unknown> {
  try {
    return JSON.parse(data);
  } catch {
    const yaml = getJsonSchemaRefParserDefaultOptions().parse.yaml as {
      parse(file: { data: string; url: string }): Promise<unknown>;
    };
    return yaml.parse({ data, url }).catch((error: unknown) => {
      // The lines after the first quote the file.
      const [reason] = messageOf(error).replace(`Error parsing ${url}: `, '').split('\n');
      const traces = withPasteTraces(data, []).map(({ line, message }) => ` Line ${line}: ${message}`);
      throw new Error(`The file is not valid JSON or YAML: ${reason}.${traces.join('')}`);
    });
  }
}

function checkVersion(content: JsonObject): JsonObject {
  const { openapi, swagger } = content;
  // YAML reads `3.0` as the number 3.
  const isScalar = typeof openapi === 'string' || typeof openapi === 'number';
  if (isScalar && /^3(\.[01](\..*)?)?$/.test(String(openapi))) return content;
  if (swagger !== undefined) throw new Error('This is Swagger 2. Convert it to OpenAPI 3.0 or 3.1.');
  const found = isScalar ? `has openapi: ${openapi}` : 'has no "openapi" version';
  throw new Error(`The file ${found}. Pawl reads OpenAPI 3.0 and 3.1.`);
}

/**
 * Applies YAML's merge keys, and makes each `$ref` absolute, so that it means the same wherever it is met.
 * Adds each `$anchor` to `anchors`, since the parser knows only pointers.
 */
function normalize(
  content: JsonObject,
  fileUrl: string,
  honoursIds: boolean,
  anchors: Map<string, Json>,
): void {
  const seen = new Set<object>();
  const visit = (node: Json | undefined, outerBase: string): void => {
    if (typeof node !== 'object' || node === null || seen.has(node)) return;
    seen.add(node);
    const { $id, $anchor, $ref, '<<': merged } = objectOf(node);
    const base =
      honoursIds && typeof $id === 'string' ? (URL.parse($id, outerBase)?.href ?? outerBase) : outerBase;
    for (const member of Object.values(node)) visit(member, base);
    if (Array.isArray(node)) return;
    if (typeof $anchor === 'string') anchors.set(`${base}#${$anchor}`, node);
    if (typeof $ref === 'string')
      node.$ref = URL.parse($ref, $ref.startsWith('#/components/') ? fileUrl : base)?.href ?? $ref;
    if (merged === undefined) return;
    delete node['<<'];
    for (const [key, value] of [merged].flat().flatMap((each) => Object.entries(objectOf(each)))) {
      if (!(key in node)) node[key] = value;
    }
  };
  visit(content, fileUrl);
}
