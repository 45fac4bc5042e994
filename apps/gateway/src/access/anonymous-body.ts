import { PawlError } from '@pawl/kernel';
import type { FastifyRequest } from 'fastify';

const MOST_BYTES = 32 * 1024;

/** Whoever has no token must not take up the memory that is set aside for users' bodies. */
export function requireSmallBody({ method, headers }: FastifyRequest): void {
  if (method === 'GET') return;
  if (headers['transfer-encoding'] === undefined && Number(headers['content-length'] ?? 0) <= MOST_BYTES)
    return;
  throw new PawlError(
    'BODY_TOO_LARGE',
    `This route takes a body with a Content-Length of at most ${MOST_BYTES}.`,
  );
}
