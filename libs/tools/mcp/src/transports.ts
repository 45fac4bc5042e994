import { StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import type { McpServerSettings } from '@pawl/config';
import { ChildProcessTransport } from './child-process-transport.ts';
import { HttpEndpoint } from './http-endpoint.ts';
import type { ServerSecrets } from './server-secrets.ts';

export interface TransportEvents {
  /** A line of a child's standard error. */
  stderrLine(line: string): void;
  /** Whether the latest attempt to open the stream of an HTTP server's notifications worked. */
  streaming(open: boolean): void;
}

export type TransportFactory = (events: TransportEvents) => Promise<Transport>;

export function transportFactory(settings: McpServerSettings, vault: ServerSecrets): TransportFactory {
  if (settings.url === undefined) return (events) => stdio(settings, vault, events);
  const endpoint = new HttpEndpoint(settings.url, settings, vault);
  return (events) => Promise.resolve(http(endpoint, events));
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

function http(endpoint: HttpEndpoint, events: TransportEvents): Transport {
  return new StreamableHTTPClientTransport(endpoint.url, {
    async fetch(url, init) {
      let ok = false;
      try {
        const response = await endpoint.fetch(url, init);
        ok = response.ok;
        return response;
      } finally {
        if (init?.method === 'GET') events.streaming(ok);
      }
    },
  });
}
