import { setMaxListeners } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { McpServerSettings } from '@pawl/config';
import { LIMITS } from '@pawl/kernel';
import { Agent, fetch, Headers, type RequestInit } from 'undici';
import type { Vault } from './vault.ts';

export interface Observer {
  /** A line of a child's standard error. */
  said(line: string): void;
  /** Whether the latest attempt to open the stream of an HTTP server's notifications worked. */
  streaming(open: boolean): void;
}

/** A result may hold its value twice, once of them escaped. */
const MOST_MESSAGE_BYTES = 4 * LIMITS.valueBytes;

/** By default, a request or a stream that is silent for five minutes is cut off. */
const PATIENT = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

export async function createTransport(
  settings: McpServerSettings,
  vault: Vault,
  observer: Observer,
): Promise<Transport> {
  return settings.url === undefined
    ? stdio(settings, vault, observer)
    : new StreamableHTTPClientTransport(new URL(settings.url), { fetch: fetcher(settings, vault, observer) });
}

/** Of this process's variables, the SDK passes on only a few such as `PATH` and `HOME`. */
async function stdio(
  { command = '', args, cwd, env: given = {} }: McpServerSettings,
  vault: Vault,
  observer: Observer,
): Promise<Transport> {
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(given))
    env[name] = typeof value === 'string' ? value : await vault.read(value.secretRef);
  const options = { command, args, cwd, env, stderr: 'pipe', maxBufferSize: MOST_MESSAGE_BYTES } as const;
  const transport = new StdioClientTransport(options);
  createInterface(transport.stderr as Readable).on('line', (line) => observer.said(line));
  return transport;
}

/** The secret is read for each request, so it can be rotated. The SDK follows no redirect to another origin. */
function fetcher({ secretRef }: McpServerSettings, vault: Vault, observer: Observer): FetchLike {
  return async (url, init = {}) => {
    const headers = new Headers([...new globalThis.Headers(init.headers)]);
    if (secretRef !== undefined) headers.set('authorization', `Bearer ${await vault.read(secretRef)}`);
    // All the requests of a session share one signal.
    if (init.signal) setMaxListeners(Infinity, init.signal);
    let ok = false;
    try {
      const response = await fetch(url, { ...(init as RequestInit), headers, dispatcher: PATIENT });
      ok = response.ok;
      // The SDK expects the global class, and undici has its own.
      const { body, status, statusText } = response;
      return new Response(body as ReadableStream | null, {
        status,
        statusText,
        headers: [...response.headers],
      });
    } finally {
      if (init.method === 'GET') observer.streaming(ok);
    }
  };
}
