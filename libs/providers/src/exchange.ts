import { isJsonObject, LIMITS, messageOf, wellFormed } from '@pawl/kernel';
import { Agent, errors } from 'undici';
import { parseResponseJson } from './adapters/exact-arguments.ts';
import type { Endpoint } from './endpoint.ts';
import type { UsageEstimate } from './estimate.ts';
import { BOUNDED, CallFailure } from './failure.ts';
import { httpFailure, quote } from './http-failure.ts';
import { readStream, type Listener } from './streams/read.ts';
import type { Request } from './streams/stream.ts';

/** Sends a request to the endpoint, and gives the response's body. */
export type Post = (request: Request) => Promise<unknown>;

/**
 * What Gemini's SDK is given for an address and a key. It writes the path and the body of a request;
 * its destination and headers are the endpoint's. So one client serves all endpoints, and holds no secret.
 */
export const PLACEHOLDER = { baseURL: 'http://provider.invalid', apiKey: 'unused' } as const;

/** Room for a value at the limit, which a server may escape twice, and for the reasoning beside it. */
const RESPONSE_BYTES = 4 * LIMITS.valueBytes;

/** Its own timeouts are off: any byte resets them, and a whole turn can take far over their 5 minutes. See `TimeLimits`. */
const dispatcher = new Agent({
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveTimeout: 30_000,
  maxResponseSize: RESPONSE_BYTES,
});

/**
 * Runs one SDK call whose request goes to the endpoint. Failures are classified below the SDKs, because
 * each of them drops something that matters: headers, an unfamiliar error body, or the cause of a timeout.
 * With a listener the turn is streamed, also below the SDK, which gets the same body either way.
 */
export async function exchange(
  endpoint: Endpoint,
  signal: AbortSignal,
  call: (post: Post) => Promise<unknown>,
  estimate: UsageEstimate,
  listener?: Listener,
): Promise<unknown> {
  let sent: Promise<unknown> | undefined;
  try {
    return await call((request) => {
      estimate.countRequest(request.body);
      sent = post(endpoint, listener ? listener.streaming.ask(request) : request, signal, estimate, listener);
      return sent;
    });
  } catch (error) {
    if (!sent) throw error;
    await sent; // Throws the failure as it was before the SDK wrapped it.
    throw new CallFailure('malformed', messageOf(error), BOUNDED);
  }
}

async function post(
  endpoint: Endpoint,
  { path, body }: Request,
  signal: AbortSignal,
  estimate: UsageEstimate,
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
      body: bytesOf(body),
      signal,
    });
    const streams = /^text\/event-stream/i.test(String(response.headers['content-type']));
    if (listener && streams && response.statusCode < 300)
      return await readStream(response.body, listener, estimate);
    text = await response.body.text();
  } catch (error) {
    throw error instanceof CallFailure ? error : connectionFailure(origin, error);
  }
  const json = parseResponseJson(text);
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
function bytesOf(body: Request['body']): Buffer {
  const json = JSON.stringify(body);
  return Buffer.from(json.includes('\\ud') ? JSON.stringify(wellFormed(body)) : json);
}
