import { isJsonObject, LIMITS, messageOf, wellFormed, type JsonObject } from '@pawl/kernel';
import { Agent, errors } from 'undici';
import { parseJson } from './adapters/body.ts';
import type { Endpoint } from './endpoint.ts';
import { BOUNDED, CallFailure } from './failure.ts';
import { httpFailure, quote } from './http-failure.ts';
import { readStream, type Listener } from './streams/read.ts';

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

interface Post {
  readonly path: string;
  readonly body: string;
}

/** A turn that is not streamed sends nothing until it is complete, which can take far over Node's 5 minutes. */
export const TIMEOUT_MS = 60 * 60 * 1000;

/**
 * What every SDK client is given for an address and a key. An SDK writes the path and the body of a request;
 * its destination and headers are the endpoint's. So one client serves all endpoints, and holds no secret.
 */
export const PLACEHOLDER = { baseURL: 'http://provider.invalid', apiKey: 'unused' } as const;

/** Room for a value at the limit, which a server may escape twice, and for the reasoning beside it. */
const RESPONSE_BYTES = 4 * LIMITS.valueBytes;

const dispatcher = new Agent({
  headersTimeout: TIMEOUT_MS,
  bodyTimeout: TIMEOUT_MS,
  keepAliveTimeout: 30_000,
  maxResponseSize: RESPONSE_BYTES,
});

/**
 * Runs one SDK call on a `fetch` that posts to the endpoint. Failures are classified below the SDKs, because
 * each of them drops something that matters: headers, an unfamiliar error body, or the cause of a timeout.
 * With a listener the turn is streamed, also below the SDK, which gets the same body either way.
 */
export async function exchange(
  endpoint: Endpoint,
  signal: AbortSignal,
  call: (fetch: Fetch) => Promise<unknown>,
  listener?: Listener,
): Promise<unknown> {
  let sent: Promise<unknown> | undefined;
  try {
    return await call(async (url, init) => {
      // All three SDKs pass the URL and the JSON body as strings.
      const path = (url as string).slice(PLACEHOLDER.baseURL.length);
      const request = { path, body: withoutLoneSurrogates(init?.body as string) };
      sent = post(endpoint, listener ? asStream(request, listener) : request, signal, listener);
      return parsedResponse(await sent);
    });
  } catch (error) {
    if (!sent) throw error;
    await sent; // Throws the failure as it was before the SDK wrapped it.
    throw new CallFailure('malformed', messageOf(error), BOUNDED);
  }
}

function asStream({ path, body }: Post, { streaming }: Listener): Post {
  const request = streaming.ask({ path, body: JSON.parse(body) as JsonObject });
  return { path: request.path, body: JSON.stringify(request.body) };
}

async function post(
  endpoint: Endpoint,
  { path, body }: Post,
  signal: AbortSignal,
  listener: Listener | undefined,
): Promise<unknown> {
  const { origin, basePath, query, headers } = endpoint;
  let response, text;
  try {
    response = await dispatcher.request({
      method: 'POST',
      origin,
      path: basePath + path + (path.includes('?') ? query.replace('?', '&') : query),
      headers,
      body,
      signal,
    });
    const streams = /^text\/event-stream/i.test(String(response.headers['content-type']));
    if (listener && streams && response.statusCode < 300) return await readStream(response.body, listener);
    text = await response.body.text();
  } catch (error) {
    throw error instanceof CallFailure ? error : connectionFailure(origin, error);
  }
  const json = parseJson(text);
  if (response.statusCode < 300 && isJsonObject(json)) return json;

  const shown = json === undefined ? text : quote(json);
  if (response.statusCode >= 300) throw httpFailure(response.statusCode, response.headers, shown);
  throw new CallFailure('malformed', `${origin} sent no JSON object. Check baseURL. ${shown}`, BOUNDED);
}

function connectionFailure(origin: string, error: unknown): CallFailure {
  if (error instanceof errors.ResponseExceededMaxSizeError) {
    return new CallFailure('malformed', `${origin} sent more than ${RESPONSE_BYTES} bytes.`, BOUNDED);
  }
  // A name with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return new CallFailure('unavailable', `No response from ${origin}: ${messageOf(cause)}`, {
    retry: 'transient',
  });
}

/** `JSON.stringify` writes half a surrogate pair as `\udXXX`, so a body without that needs no walk. */
function withoutLoneSurrogates(json: string): string {
  return json.includes('\\ud') ? JSON.stringify(wellFormed<unknown>(JSON.parse(json))) : json;
}

/** Hands over a body that is parsed already, which spares each call a web stream and a second parse. */
function parsedResponse(json: unknown): Response {
  const response = new Response(null, { headers: { 'content-type': 'application/json' } });
  return Object.assign(response, { json: () => Promise.resolve(json) });
}
