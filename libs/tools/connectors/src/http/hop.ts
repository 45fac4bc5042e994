import { validateHeaderValue } from 'node:http';
import type { TraceContext } from '@pawl/kernel';
import { Headers } from 'undici';
import { ToolError } from '../define.ts';
import { charsetOf } from './decode.ts';

/** One request of a chain of redirects. */
export interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly headers: Headers;
  readonly body?: string;
}

export interface RequestArgs {
  readonly url: string;
  readonly method: string;
  readonly headers?: Record<string, string>;
  readonly body?: string | object;
}

/** These describe the connection, so only the HTTP client sets them. */
const TRANSPORT_HEADERS = [
  'connection',
  'content-length',
  'expect',
  'host',
  'keep-alive',
  'transfer-encoding',
  'upgrade',
];

/** All that follows a redirect to another origin: any other header may be a credential. */
const PORTABLE_HEADERS = [
  'accept',
  'accept-language',
  'content-type',
  'idempotency-key',
  'traceparent',
  'user-agent',
];

export function firstHop(
  { url, method, headers: given = {}, body }: RequestArgs,
  idempotencyKey: string,
  trace?: TraceContext,
): Hop {
  if (body && ['GET', 'HEAD'].includes(method)) throw invalid(`A ${method} request cannot have a body.`);

  const headers = new Headers();
  for (const [name, value] of Object.entries(given)) {
    try {
      validateHeaderValue(name, value);
      headers.append(name, value);
    } catch {
      throw invalid(`The header ${JSON.stringify(name)} has a character that HTTP does not allow.`);
    }
  }
  for (const name of TRANSPORT_HEADERS) headers.delete(name);
  headers.set('idempotency-key', idempotencyKey);
  if (trace) {
    headers.set('traceparent', trace.traceparent);
    if (trace.tracestate === undefined) headers.delete('tracestate');
    else headers.set('tracestate', trace.tracestate);
  }

  const isJson = typeof body === 'object';
  if (isJson && !headers.has('content-type')) headers.set('content-type', 'application/json');
  const text = isJson ? JSON.stringify(body) : body;
  const charset = charsetOf(headers.get('content-type') ?? '') ?? 'utf-8';
  if (!/^utf-?8$/i.test(charset) && /\P{ASCII}/u.test(text ?? ''))
    throw invalid(`The body is sent as UTF-8, and Content-Type says ${charset}. Use charset=utf-8.`);
  return { url: parseUrl('The url', url), method, headers, ...(text && { body: text }) };
}

/** Where a response sends us next, by the Fetch standard's rules for the method and the body. */
export function nextHop(hop: Hop, status: number, location: string | null): Hop | undefined {
  if (location === null || ![301, 302, 303, 307, 308].includes(status)) return undefined;

  const url = parseUrl(`The redirect from ${hop.url.host}`, location, hop.url);
  const headers = new Headers(
    [...hop.headers].filter(([name]) => url.origin === hop.url.origin || PORTABLE_HEADERS.includes(name)),
  );
  const becomesGet = status === 303 ? hop.method !== 'HEAD' : status < 303 && hop.method === 'POST';
  if (!becomesGet) return { ...hop, url, headers };
  headers.delete('content-type');
  return { url, method: 'GET', headers };
}

function parseUrl(subject: string, text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw invalid(`${subject} must be a whole http or https URL.`);
  }
  if (url.username || url.password) {
    throw invalid(`${subject} must hold no user name or password. Use an Authorization header.`);
  }
  return url;
}

function invalid(message: string): ToolError {
  return new ToolError('HTTP_INVALID_REQUEST', message);
}
