import type { FastifyRequest } from 'fastify';

/** The gateway as this client reached it. A client that lies about that misleads only itself. */
export function originOf({ headers, host }: FastifyRequest): string {
  const forwarded = (name: string): string | undefined =>
    headers[`x-forwarded-${name}`]?.toString().split(',')[0]?.trim();
  return `${forwarded('proto') === 'https' ? 'https' : 'http'}://${forwarded('host') ?? host}`;
}
