import { LIMITS, messageOf, PawlError } from '@pawl/kernel';
import { invalidInput, parseJson } from '@pawl/protocol';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { opensMoreThan } from './nesting.ts';

/** Fastify's own parser refuses an empty body, and a key named `__proto__`. Here one is none, the other data. */
export function readJsonBodies(server: FastifyInstance): void {
  const accept = (mediaType: string, read: (bytes: Buffer) => unknown): void => {
    server.addContentTypeParser(
      mediaType,
      { parseAs: 'buffer' },
      (_request: FastifyRequest, bytes: Buffer) =>
        new Promise((resolve) => resolve(bytes.length === 0 ? undefined : read(bytes))),
    );
  };
  server.removeAllContentTypeParsers();
  accept('application/json', readJson);
  accept('*', () => {
    throw unsupportedMediaType();
  });
}

export function unsupportedMediaType(): PawlError {
  return new PawlError(
    'UNSUPPORTED_MEDIA_TYPE',
    'Send the body as JSON, with Content-Type: application/json.',
  );
}

function readJson(bytes: Buffer): unknown {
  if (opensMoreThan(bytes, LIMITS.nesting)) {
    throw invalidInput(`The body nests deeper than ${LIMITS.nesting} levels.`);
  }
  try {
    return parseJson(bytes);
  } catch (error) {
    throw invalidInput(`The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}
