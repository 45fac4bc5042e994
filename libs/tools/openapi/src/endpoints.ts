import { hash } from 'node:crypto';
import type { OpenApiSettings } from '@pawl/config';
import { messageOf, NAMESPACE, type JsonObject } from '@pawl/kernel';
import type { ApiDocument } from './document.ts';
import { objectOf, shorten, textOf, textsOf } from './members.ts';

/** One method of one path, as the document has it. */
export interface Endpoint {
  /** The tool's name within its namespace. */
  readonly name: string;
  readonly method: string;
  readonly path: string;
  readonly operation: JsonObject;
  readonly pathItem: JsonObject;
}

const METHODS = ['get', 'head', 'post', 'put', 'patch', 'delete', 'options', 'trace'];
const LONGEST_NAME = 64;
const HASH_CHARS = 8;

/** Every operation. Names come from the whole document, so they do not depend on what is selected. */
export function listEndpoints(document: ApiDocument, notify: (notice: string) => void): Endpoint[] {
  const found: Endpoint[] = [];
  for (const [path, item] of Object.entries(objectOf(document.root.paths))) {
    if (path.startsWith('x-')) continue;
    const leaveOut = (what: string, error: unknown): void =>
      notify(`${what} is left out. ${messageOf(error)}`);
    let pathItem: JsonObject = {};
    try {
      pathItem = document.follow(item);
    } catch (error) {
      leaveOut(path, error);
    }
    for (const key of METHODS.filter((each) => pathItem[each])) {
      const method = key.toUpperCase();
      try {
        const operation = document.follow(pathItem[key]);
        const name = toName(textOf(operation.operationId) ?? '') || toName(`${key}/${path}`);
        found.push({ name, method, path, operation, pathItem });
      } catch (error) {
        leaveOut(`${method} ${path}`, error);
      }
    }
  }
  return withDistinctNames(found);
}

function toName(text: string): string {
  if (NAMESPACE.test(text)) return text;
  const words =
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .match(/[A-Za-z0-9-]+/g) ?? [];
  return words.join('_').replace(/^(?=[\d-])/, 'op_');
}

/** Of operations that want one name, none gets it by its place in the document: only an exact `operationId` does. */
function withDistinctNames(endpoints: readonly Endpoint[]): Endpoint[] {
  const wanted = new Map<string, number>();
  const exact = new Map<string, number>();
  for (const { name, operation } of endpoints) {
    wanted.set(name, (wanted.get(name) ?? 0) + 1);
    if (operation.operationId === name) exact.set(name, (exact.get(name) ?? 0) + 1);
  }
  return endpoints.map((endpoint) => {
    const { name, method, path, operation } = endpoint;
    const claims = (operation.operationId === name ? exact : wanted).get(name);
    if (claims === 1 && name.length <= LONGEST_NAME) return endpoint;
    const suffix = hash('sha256', `${method} ${path}`).slice(0, HASH_CHARS);
    return { ...endpoint, name: `${name.slice(0, LONGEST_NAME - HASH_CHARS - 1)}_${suffix}` };
  });
}

/** Those that `operations` or `tags` name, or all if neither is set. */
export function selectEndpoints(all: readonly Endpoint[], { operations, tags }: OpenApiSettings): Endpoint[] {
  if (!operations && !tags) return [...all];
  const chosen = matchEndpoints(all, 'operations', operations);
  for (const tag of tags ?? []) {
    const tagged = all.filter(({ operation }) => textsOf(operation.tags).includes(tag));
    if (tagged.length === 0) {
      const known = new Set(all.flatMap(({ operation }) => textsOf(operation.tags)));
      throw new Error(
        `No operation has the tag "${tag}". The tags are: ${shorten([...known].join(', '), 500)}`,
      );
    }
    for (const endpoint of tagged) chosen.add(endpoint);
  }
  return all.filter((endpoint) => chosen.has(endpoint));
}

/** Matches tools' names and `operationId`s, with `*` for any text. Throws for a pattern that matches nothing. */
export function matchEndpoints(
  all: readonly Endpoint[],
  setting: string,
  patterns: readonly string[] = [],
): Set<Endpoint> {
  return new Set(
    patterns.flatMap((pattern) => {
      const regExp = new RegExp(`^${pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
      const matches = all.filter(
        ({ name, operation }) => regExp.test(name) || regExp.test(textOf(operation.operationId) ?? name),
      );
      if (matches.length > 0) return matches;
      const names = shorten(all.map(({ name }) => name).join(', '), 300);
      throw new Error(
        `${setting} lists "${pattern}", which is no operation of the document. It has: ${names}`,
      );
    }),
  );
}
