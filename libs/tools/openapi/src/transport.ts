import { networkErrorOf, RetryableError, ToolError } from '@pawl/connectors';
import { HTTP_LIMITS, readReply, type Reply } from '@pawl/connectors/http';
import { messageOf, TOOL_REQUEST_HEADER } from '@pawl/kernel';
import { createDispatchers, proxyFor } from '@pawl/proxy';
import { fetch, Pool, type Dispatcher, type FormData, type Headers } from 'undici';

export interface Outgoing {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body?: string | Buffer | FormData;
}

export interface Incoming extends Reply {
  /** Why the body could not be read, though the status arrived. */
  readonly unread?: ToolError | RetryableError;
}

/** Sends a request, and follows the redirects that keep its origin and its method. */
export async function send(first: Outgoing, signal: AbortSignal): Promise<Incoming> {
  let request = first;
  for (let redirects = 0; redirects <= HTTP_LIMITS.redirects; redirects++) {
    const reply = await sendOnce(request, signal);
    const isRead = request.method === 'GET' || request.method === 'HEAD';
    const { location } = reply.headers;
    const isRedirect = (isRead ? [301, 302, 303, 307, 308] : [307, 308]).includes(reply.status);
    const url = isRedirect && location ? URL.parse(location, request.url.href) : null;
    if (url?.origin !== first.url.origin || url.username || url.password) return reply;
    request = { ...request, url };
  }
  const message = `${first.url.host} led to over ${HTTP_LIMITS.redirects} redirects.`;
  throw new ToolError('HTTP_TOO_MANY_REDIRECTS', message);
}

/** Each request has a connection of its own, so nothing was sent unless that has opened. */
export async function sendOnce({ url, ...request }: Outgoing, signal: AbortSignal): Promise<Incoming> {
  const connection = { hasOpened: false };
  const failure = (error: unknown): RetryableError => {
    signal.throwIfAborted();
    const cause = networkErrorOf(error) as { code?: string };
    const what = connection.hasOpened ? 'may have arrived, and then failed' : 'was not sent';
    return new RetryableError(
      'HTTP_CONNECTION_FAILED',
      `The request to ${url.host} ${what}: ${messageOf(cause) || (cause.code ?? '')}.`,
      { retry: 'transient', ...(!connection.hasOpened && { safeToRepeat: true }) },
    );
  };
  let dispatcher: Dispatcher | undefined;
  try {
    dispatcher = createDispatchers({
      // The signal is the only time limit on an answer.
      factory: (origin, options: Pool.Options) =>
        new Pool(origin, { ...options, headersTimeout: 0, bodyTimeout: 0 }).on('connect', () => {
          connection.hasOpened = true;
        }),
    })(proxyFor(url.origin, process.env));
    request.headers.set(TOOL_REQUEST_HEADER, '1');
    const response = await fetch(url, { ...request, dispatcher, signal, redirect: 'manual' });
    return await readReply(response, HTTP_LIMITS.bodyBytes).catch((error: unknown) => ({
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: '',
      unread: error instanceof ToolError ? error : failure(error),
    }));
  } catch (error) {
    throw failure(error);
  } finally {
    await dispatcher?.destroy();
  }
}
