import { own, type Json, type JsonObject } from '@pawl/kernel';
import { writeBody, type Body, type BodyFormat } from './body.ts';
import { placeOf, type Parameter } from './parameters.ts';
import { fillPath, type Route } from './path.ts';
import { expandPairs, expandText, joinPairs, percentEncode, type Pair } from './styles.ts';

/** All that is kept of an operation to turn arguments into a request. */
export interface RequestTemplate {
  readonly baseUrl: string;
  readonly route: Route;
  readonly parameters: readonly Parameter[];
  readonly body?: BodyFormat;
  readonly accept: string;
  /** Every route of the document, selected or not. */
  readonly routes: readonly Route[];
  /** The places that the settings fill. */
  readonly reserved: ReadonlySet<string>;
  readonly allowSlashes: readonly string[];
}

/** A request that has no credentials yet. */
export interface ApiRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: readonly (readonly [string, string])[];
  readonly body?: Body;
}

/** Servers read these in any query, as a credential and as the method. */
const READ_EVERYWHERE = ['access_token', '_method'];

/** Throws what is wrong with the arguments. */
export function buildRequest(template: RequestTemplate, args: JsonObject): ApiRequest {
  const { route } = template;
  const inPath = new Map<string, string>();
  const pairs: Record<'query' | 'cookie', Pair[][]> = { query: [], cookie: [] };
  const headers: [string, string][] = [['accept', template.accept]];
  for (const parameter of template.parameters) {
    const { key, name, location } = parameter;
    const given = own(args, key);
    if (given === undefined || (given === null && !parameter.isJson)) continue;
    const value = parameter.isJson ? JSON.stringify(given) : given;
    if (location === 'path') inPath.set(name, expandText(parameter, value, percentEncode));
    else if (location === 'header') headers.push([name, headerValue(parameter, value)]);
    else pairs[location].push(checkedPairs(template, parameter, value));
  }
  const cookies = joinPairs(pairs.cookie.flat(), '; ');
  if (cookies) headers.push(['cookie', cookies]);

  const url = new URL(template.baseUrl);
  url.pathname =
    url.pathname.replace(/\/$/, '') + fillPath(route, inPath, template.allowSlashes, template.routes);
  url.search = [fixedQueryOf(template), joinPairs(pairs.query.flat())].filter(Boolean).join('&');
  const body = template.body && args.body !== undefined ? writeBody(template.body, args.body) : undefined;
  return { method: route.method, url: url.href, headers, body };
}

/** What the base URL and the operation's path put in every query. */
function fixedQueryOf({ baseUrl, route }: RequestTemplate): string {
  const ofPath = /^[^#?]*\?([^#]*)/.exec(route.path)?.[1];
  return [new URL(baseUrl).search.slice(1), ofPath].filter(Boolean).join('&');
}

function headerValue(parameter: Parameter, value: Json): string {
  const text = expandText(parameter, value, (piece) => piece);
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  if (parameter.isJson) return text.replace(/[^ -~]/g, escape);
  if (/[^\t -~]/.test(text))
    throw new Error(`${parameter.key} is a header, so it must be one line of ASCII text`);
  return text;
}

/** The keys of an exploded object become names of their own, and must not pass for anything else. */
function checkedPairs(template: RequestTemplate, parameter: Parameter, value: Json): Pair[] {
  const pairs = expandPairs(parameter, value);
  const taken = [...READ_EVERYWHERE, ...new URLSearchParams(fixedQueryOf(template)).keys()].map((name) =>
    placeOf('query', name),
  );
  const forbidden = new Set([...template.reserved, ...taken].map((place) => place.toLowerCase()));
  for (const [name] of pairs) {
    const stem = name.replace(/\[.*/s, '');
    if (name !== parameter.name && forbidden.has(placeOf(parameter.location, stem).toLowerCase()))
      throw new Error(`${parameter.key} must not have the member ${name}`);
  }
  return pairs;
}
