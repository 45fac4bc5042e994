import { unescape } from 'node:querystring';
import type { Endpoint } from './endpoints.ts';

/** An operation's path, as far as it decides which operation a request reaches. */
export interface Route {
  readonly method: string;
  readonly path: string;
  readonly segments: readonly string[];
}

const PLACEHOLDER = /\{([^{}]+)\}/g;
/** Empty, or what a server takes for this folder or the one above. */
const NO_NAME = /^(\.{1,2}(;.*)?)?$/s;

/** Some documents tell operations apart by a query or a fragment in the path. */
export function routeOf({ method, path }: Pick<Endpoint, 'method' | 'path'>): Route {
  return { method, path, segments: path.replace(/[?#].*/s, '').split('/') };
}

export function placeholdersOf(path: string): string[] {
  return [...path.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/**
 * Puts encoded values into a path. Throws if they could lead to another one, also on a server that decodes a
 * path before it routes it, or behind a proxy that decodes it once more.
 */
export function fillPath(
  route: Route,
  values: ReadonlyMap<string, string>,
  allowSlashes: readonly string[],
  routes: readonly Route[],
): string {
  const piecesOf = (encoded: string): string[] => unescape(unescape(encoded)).split(/[/\\]/);
  const filled = route.segments.map((template) => {
    const names = placeholdersOf(template);
    if (names.length === 0) return template;
    const slashed = names.find(
      (name) => !allowSlashes.includes(name) && piecesOf(values.get(name) ?? '').length > 1,
    );
    if (slashed !== undefined)
      throw new Error(`${slashed} must hold no slash, unless the API's allowSlashes setting lists it`);
    const segment = template.replace(PLACEHOLDER, (_, name: string) => values.get(name) ?? '');
    if (names.some((name) => !values.get(name)) || piecesOf(segment).some((piece) => NO_NAME.test(piece)))
      throw new Error(`${names.join(' and ')} must not be empty, "." or ".."`);
    return segment;
  });
  const rival = routes.find((other) => takesPrecedence(other, route, filled));
  if (rival) throw new Error(`these values lead to another operation, ${rival.method} ${rival.path}`);
  return filled.join('/');
}

/** A server prefers `/users/export` to `/users/{id}`. */
function takesPrecedence(other: Route, own: Route, filled: readonly string[]): boolean {
  if (other.method !== own.method || other.segments.length !== filled.length) return false;
  const isVariable = (segment = ''): boolean => /^\{[^{}]+\}$/.test(segment);
  const matches = other.segments.every(
    (segment, index) =>
      isVariable(segment) || segment === own.segments[index] || fits(segment, filled[index] ?? ''),
  );
  if (!matches) return false;
  const fixedChars = (segment = ''): number => segment.replace(PLACEHOLDER, '').length;
  const leads = other.segments.map((segment, index) => fixedChars(segment) - fixedChars(own.segments[index]));
  return (leads.find((lead) => lead !== 0) ?? 0) > 0;
}

/** Whether a value has the fixed text of a segment such as `export` or `{id}:cancel`. */
function fits(template: string, encoded: string): boolean {
  const value = unescape(encoded);
  const [start = '', ...rest] = template.split(/\{[^{}]+\}/);
  if (rest.length === 0) return value === start;
  return (
    value.startsWith(start) && value.endsWith(rest.at(-1) ?? '') && rest.every((text) => value.includes(text))
  );
}
