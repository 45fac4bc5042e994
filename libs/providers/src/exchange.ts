import { text as readText } from 'node:stream/consumers';
import { isJsonObject, messageOf, wellFormed } from '@pawl/kernel';
import { redact } from '@pawl/secrets';
import { parseResponseJson } from './adapters/exact-arguments.ts';
import type { Endpoint } from './endpoint.ts';
import type { UsageEstimate } from './estimate.ts';
import { BOUNDED, CallFailure } from './failure.ts';
import { httpFailure, quote } from './http-failure.ts';
import { peek, type Chunks } from './http/body.ts';
import { connectionFailure, type HttpRequest, type HttpResponse } from './http/send.ts';
import { readStream, type Listener } from './streams/read.ts';
import type { Request } from './streams/stream.ts';

/** Sends a request to the endpoint, and gives the response's body. */
export type Post = (request: Request) => Promise<unknown>;

/**
 * What Gemini's SDK is given for an address and a key. It writes the path and the body of a request;
 * its destination and headers are the endpoint's. So one client serves all endpoints, and holds no secret.
 */
export const PLACEHOLDER = { baseURL: 'http://provider.invalid', apiKey: 'unused' } as const;

/** How server-sent events begin, and how many bytes show it. */
const EVENT_START = /^\s*(data|event|id|retry)?:/;
const EVENT_START_BYTES = 12;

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
  request: Request,
  signal: AbortSignal,
  estimate: UsageEstimate,
  listener: Listener | undefined,
): Promise<unknown> {
  const { origin, cloud } = endpoint;
  const outgoing = await toHttp(endpoint, request);
  const response = await endpoint.send(outgoing, signal);
  const { status, headers, proxy } = response;
  let text;
  try {
    const { chunks, streams } =
      listener && status < 300 ? await openStream(endpoint, response) : { chunks: response.body };
    if (listener && streams) return await readStream(chunks, listener, estimate);
    text = await readText(chunks);
  } catch (error) {
    throw connectionFailure(error, origin, proxy);
  }
  const json = parseResponseJson(text);
  if (status < 300 && isJsonObject(json)) return json;

  const shown = json === undefined ? text : quote(json);
  const failure =
    status >= 300
      ? httpFailure(status, headers, shown)
      : new CallFailure('malformed', `${origin} sent no JSON object. Check baseURL. ${shown}`, BOUNDED);
  if (failure.reason === 'credentials') {
    cloud?.forgetCredentials?.();
    if (cloud?.denialHint) failure.message += ` ${cloud.denialHint}`;
  }
  // The endpoint's secrets cannot list a signature, which is new for each request.
  if (cloud?.sign) failure.message = redact(failure.message, [outgoing.headers.authorization ?? ''], '***');
  if (proxy) failure.message += ` (through the proxy ${proxy})`;
  throw failure;
}

async function toHttp(
  { origin, basePath, query, headers, cloud }: Endpoint,
  request: Request,
): Promise<HttpRequest> {
  const { path, body } = cloud?.rewrite?.(request, headers) ?? request;
  const plain = {
    method: 'POST',
    origin,
    path: basePath + path + (path.includes('?') ? query.replace('?', '&') : query),
    headers,
    body: bytesOf(body),
  };
  if (!cloud) return plain;

  // A cloud's front end routes by `Host`, so a spec that set it could draw the credentials to another site.
  const kept = Object.entries(headers)
    .map(([name, value]) => [name.toLowerCase(), value] as const)
    .filter(([name]) => name !== 'host' && name !== cloud.versionHeader);
  const unsigned = { ...plain, headers: { ...Object.fromEntries(kept), ...cloud.headers } };
  return cloud.sign ? { ...unsigned, headers: await cloud.sign(unsigned) } : unsigned;
}

/** The SDKs read a stream whatever its content type, and some gateways answer with one body instead. */
async function openStream(
  { cloud }: Endpoint,
  { headers, body }: HttpResponse,
): Promise<{ chunks: Chunks; streams?: boolean }> {
  const type = String(headers['content-type']).toLowerCase();
  if (type.startsWith('text/event-stream')) return { chunks: body, streams: true };
  if (cloud?.eventStream && type.startsWith(cloud.eventStream.type))
    return { chunks: cloud.eventStream.decode(body), streams: true };
  const { head, chunks } = await peek(body, EVENT_START_BYTES);
  return { chunks, streams: EVENT_START.test(head.toString()) };
}

/** `JSON.stringify` writes half a surrogate pair as `\udXXX`, so a body without that needs no walk. */
function bytesOf(body: Request['body']): Buffer {
  const json = JSON.stringify(body);
  return Buffer.from(json.includes('\\ud') ? JSON.stringify(wellFormed(body)) : json);
}
