import { lookup } from 'node:dns/promises';
import { z } from 'zod';
import { defineConnector, type Connector } from '../define.ts';
import type { HttpLimits } from './exchange.ts';
import { createGuard } from './guard.ts';
import type { Resolve } from './guarded-agent.ts';

/** A body of this size fits in a result even if JSON has to escape every byte. */
export const HTTP_LIMITS: HttpLimits = { seconds: 30, bodyBytes: 2 * 1024 * 1024, redirects: 5 };

const input = z.strictObject({
  url: z.string().describe('An http or https URL.'),
  method: z.enum(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']).default('GET'),
  headers: z.record(z.string(), z.string()).optional(),
  body: z
    .union([z.string(), z.record(z.string(), z.unknown()), z.array(z.unknown())])
    .optional()
    .describe('Text is sent as it is; an object or an array is sent as JSON.'),
});

export function httpConnector(
  { allow }: { readonly allow: readonly string[] },
  resolve: Resolve = (host) => lookup(host, { all: true }),
  limits = HTTP_LIMITS,
): Connector {
  const guard = createGuard(allow);
  return defineConnector({
    namespace: 'http',
    operations: {
      request: {
        description: 'Sends an HTTP request. Returns the status, the headers and the body as text.',
        input,
        async run(args, { idempotencyKey, signal, trace }) {
          // The HTTP client is large, and many workers never get a request.
          const [{ firstHop }, { guardedAgent }, { exchange }] = await Promise.all([
            import('./hop.ts'),
            import('./guarded-agent.ts'),
            import('./exchange.ts'),
          ]);
          const hop = firstHop(args, idempotencyKey, trace);
          // Each call has its own connections, so none fails on an idle one that the server closed.
          const agent = guardedAgent(guard, resolve);
          try {
            return await exchange(hop, agent, limits, signal);
          } finally {
            await agent.destroy();
          }
        },
      },
    },
  });
}
