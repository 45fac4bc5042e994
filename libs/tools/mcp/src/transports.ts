import { setMaxListeners } from 'node:events';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { McpServerSettings } from '@pawl/config';
import { trackConnectErrors } from '@pawl/connectors';
import { messageOf } from '@pawl/kernel';
import { Agent, buildConnector, fetch, Headers, type RequestInit } from 'undici';
import { ChildProcessTransport } from './child-process-transport.ts';
import { exactBody } from './exact-messages.ts';
import { NotSentError } from './not-sent.ts';
import type { ServerSecrets } from './server-secrets.ts';

export interface TransportEvents {
  /** A line of a child's standard error. */
  stderrLine(line: string): void;
  /** Whether the latest attempt to open the stream of an HTTP server's notifications worked. */
  streaming(open: boolean): void;
}

/** By default, a request or a stream that is silent for five minutes is cut off. */
const UNTIMED_AGENT = new Agent({
  headersTimeout: 0,
  bodyTimeout: 0,
  connect: trackConnectErrors(buildConnector({})),
});

export async function createTransport(
  settings: McpServerSettings,
  vault: ServerSecrets,
  events: TransportEvents,
): Promise<Transport> {
  return settings.url === undefined
    ? stdio(settings, vault, events)
    : new StreamableHTTPClientTransport(new URL(settings.url), { fetch: fetcher(settings, vault, events) });
}

async function stdio(
  { command = '', args, cwd, env: given = {} }: McpServerSettings,
  vault: ServerSecrets,
  events: TransportEvents,
): Promise<Transport> {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(given))
    env[name] = typeof value === 'string' ? value : await vault.read(value.secretRef);
  return new ChildProcessTransport({ command, args, cwd, env }, (line) => events.stderrLine(line));
}

/** The secret is read for each request, so it can be rotated. The SDK follows no redirect to another origin. */
function fetcher({ secretRef }: McpServerSettings, vault: ServerSecrets, events: TransportEvents): FetchLike {
  return async (url, init = {}) => {
    const headers = new Headers([...new globalThis.Headers(init.headers)]);
    if (secretRef !== undefined) {
      const token = await vault.read(secretRef).catch((cause: unknown) => {
        throw new NotSentError(messageOf(cause), { cause });
      });
      headers.set('authorization', `Bearer ${token}`);
    }
    // All the requests of a session share one signal.
    if (init.signal) setMaxListeners(Infinity, init.signal);
    let ok = false;
    try {
      const response = await fetch(url, { ...(init as RequestInit), headers, dispatcher: UNTIMED_AGENT });
      ok = response.ok;
      const contentType = response.headers.get('content-type') ?? '';
      // The SDK expects the global class, and undici has its own.
      const { body, status, statusText } = response;
      return new Response(body && exactBody(body as ReadableStream<Uint8Array<ArrayBuffer>>, contentType), {
        status,
        statusText,
        headers: [...response.headers],
      });
    } finally {
      if (init.method === 'GET') events.streaming(ok);
    }
  };
}
