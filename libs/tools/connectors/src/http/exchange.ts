import { messageOf, TOOL_REQUEST_HEADER } from '@pawl/kernel';
import { fetch, type Dispatcher, type Response } from 'undici';
import { ToolError } from '../define.ts';
import { decodeBody, type DecodedBody } from './decode.ts';
import { nextHop, type Hop } from './hop.ts';

export interface HttpLimits {
  /** For the whole call: every redirect, and the last byte of the body. */
  readonly seconds: number;
  /** Of the response, after decompression. */
  readonly bodyBytes: number;
  readonly redirects: number;
}

export interface Reply extends DecodedBody {
  readonly status: number;
  readonly headers: Record<string, string | null>;
}

/** Faults of this machine, which pass. Other faults may last, as a model chose the host. */
const LOCAL_FAULTS = ['EMFILE', 'ENFILE', 'ENOBUFS', 'ENOMEM'];
const MAY_HAVE_ARRIVED =
  ' The request may have arrived and may have taken effect. Check before sending it again.';
const UNRESOLVED = ['ENOTFOUND', 'EAI_AGAIN', 'EAI_FAIL'];

/** Sends a request, follows its redirects, and reads the reply within the limits. */
export async function exchange(
  first: Hop,
  dispatcher: Dispatcher,
  limits: HttpLimits,
  cancelled: AbortSignal,
): Promise<Reply> {
  const deadline = AbortSignal.timeout(limits.seconds * 1000);
  const signal = AbortSignal.any([cancelled, deadline]);
  let hop = first;
  // The dispatcher is this call's own, so nothing was sent unless it has connected.
  let caveat = '';
  dispatcher.once('connect', () => void (caveat = MAY_HAVE_ARRIVED));
  try {
    for (let redirects = 0; redirects <= limits.redirects; redirects++) {
      const { url, ...request } = hop;
      request.headers.set(TOOL_REQUEST_HEADER, '1');
      const response = await fetch(url, { ...request, dispatcher, signal, redirect: 'manual' });
      const next = nextHop(hop, response.status, response.headers.get('location'));
      if (!next) return await readReply(response, limits.bodyBytes);
      await response.body?.cancel();
      hop = next;
    }
    throw new ToolError(
      'HTTP_TOO_MANY_REDIRECTS',
      `${first.url.host} led to over ${limits.redirects} redirects.`,
    );
  } catch (error) {
    cancelled.throwIfAborted();
    const failure = deadline.aborted
      ? new ToolError('HTTP_TIMEOUT', `${hop.url.host} gave no whole response in ${limits.seconds} s.`)
      : classify(error, hop.url.host);
    throw failure instanceof ToolError ? new ToolError(failure.code, failure.message + caveat) : failure;
  }
}

/** Throws `HTTP_TOO_LARGE` once the body has passed `limit` bytes. */
export async function readReply({ status, headers, body }: Response, limit: number): Promise<Reply> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > limit) {
      throw new ToolError(
        'HTTP_TOO_LARGE',
        `The response, with status ${status}, is larger than ${limit} bytes.`,
      );
    }
    chunks.push(chunk);
  }
  return {
    status,
    headers: Object.fromEntries([...headers.keys()].map((name) => [name, headers.get(name)])),
    ...decodeBody(Buffer.concat(chunks), headers.get('content-type') ?? ''),
  };
}

function classify(error: unknown, host: string): unknown {
  // `fetch` wraps every network error in a TypeError.
  const cause = error instanceof TypeError ? (error.cause ?? error) : error;
  const { code = '' } = cause as { code?: string };
  if (cause instanceof ToolError || LOCAL_FAULTS.includes(code)) return cause;
  if (UNRESOLVED.includes(code))
    return new ToolError('HTTP_UNKNOWN_HOST', `No address was found for ${host}.`);
  return new ToolError(
    'HTTP_CONNECTION_FAILED',
    `The request to ${host} failed: ${messageOf(cause) || code}.`,
  );
}
