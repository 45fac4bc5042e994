import { LIMITS, messageOf, PawlError } from '@pawl/kernel';
import { createDispatchers, proxyFor } from '@pawl/proxy';
import type { Environment } from '@pawl/secrets';
import { BOUNDED, CallFailure } from '../failure.ts';
import { ACCEPTED_ENCODINGS, decodeBody, type Chunks } from './body.ts';

export type Headers = Readonly<Record<string, string>>;

export interface HttpRequest {
  readonly method: string;
  readonly origin: string;
  /** With its query. */
  readonly path: string;
  /** In lower case. */
  readonly headers: Headers;
  readonly body?: Buffer;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: Record<string, string | string[] | undefined>;
  /** Decompressed. It must be read, or its connection stays open. */
  readonly body: Chunks;
  /** The proxy's origin, if the response came through one. */
  readonly proxy: string | undefined;
}

export type Send = (request: HttpRequest, signal: AbortSignal) => Promise<HttpResponse>;

/** Room for a value at the limit, which a server may escape twice, and for the reasoning beside it. */
const RESPONSE_BYTES = 4 * LIMITS.valueBytes;
/** As in `fetch`. */
const MOST_REDIRECTS = 20;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Any other header may be a credential, and does not follow a redirect to another origin. */
const PUBLIC_HEADERS = new Set(['accept', 'content-type', 'user-agent', 'anthropic-version']);
/** How undici reports a proxy that refuses a request. */
const PROXY_REFUSAL = /^Proxy (response \(40[0357]\)|Authentication Required)/;

const dispatcherFor = createDispatchers({ keepAliveTimeout: 30_000 });

/** Sends requests as `fetch` does, with its redirects and compression, and through the proxy that `env` names. */
export function createSend(env: Environment): Send {
  return async (first, signal) => {
    let request = first;
    for (let redirects = 0; ; redirects++) {
      const proxy = proxyFor(request.origin, env);
      try {
        const { statusCode, headers, body } = await dispatcherFor(proxy).request({
          ...request,
          headers: { ...request.headers, 'accept-encoding': ACCEPTED_ENCODINGS },
          signal,
          // Any byte resets these, and a whole turn can take far over their 5 minutes. See `TimeLimits`.
          headersTimeout: 0,
          bodyTimeout: 0,
        });
        const next = redirects < MOST_REDIRECTS && redirected(request, statusCode, headers.location);
        if (!next) {
          const decoded = decodeBody(body, String(headers['content-encoding'] ?? ''), RESPONSE_BYTES);
          return { status: statusCode, headers, body: decoded, proxy: proxy?.origin };
        }
        await body.dump();
        request = next;
      } catch (error) {
        throw connectionFailure(error, request.origin, proxy?.origin);
      }
    }
  };
}

/** The request that a redirect asks for. One from HTTPS to HTTP is not followed. */
function redirected(request: HttpRequest, status: number, location: unknown): HttpRequest | undefined {
  if (!REDIRECTS.has(status) || typeof location !== 'string') return undefined;
  const url = URL.parse(location, request.origin + request.path);
  if (
    !url ||
    !(url.protocol === 'https:' || (request.origin.startsWith('http:') && url.protocol === 'http:'))
  )
    return undefined;
  const keepsBody = status >= 307;
  const headers = Object.entries(request.headers).filter(
    ([name]) =>
      (url.origin === request.origin || PUBLIC_HEADERS.has(name)) &&
      (keepsBody || !name.startsWith('content-')),
  );
  return {
    method: keepsBody ? request.method : 'GET',
    origin: url.origin,
    path: url.pathname + url.search,
    headers: Object.fromEntries(headers),
    body: keepsBody ? request.body : undefined,
  };
}

/** Classifies whatever sending a request or reading its response has thrown. */
export function connectionFailure(error: unknown, origin: string, proxy: string | undefined): Error {
  if (error instanceof CallFailure || error instanceof PawlError) return error;
  // A name with several addresses fails with one error for each, and no message of its own.
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const route = proxy ? `${origin} through the proxy ${proxy}` : origin;
  const retry = PROXY_REFUSAL.test(cause) ? BOUNDED : ({ retry: 'transient' } as const);
  return new CallFailure('unavailable', `No response from ${route}: ${cause}`, retry);
}
