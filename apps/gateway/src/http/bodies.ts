import type { Readable } from 'node:stream';
import { messageOf, PawlError } from '@pawl/kernel';
import { invalidInput, readSentJson } from '@pawl/protocol';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LastItemOnly } from './body-buffers.ts';
import type { BodyIntake } from './body-intake.ts';

/** The setting of a route that calls `assertExactBody` itself, to refuse in the terms of its own protocol. */
export const CHECKS_OWN_BODY = { checksOwnBody: true };

export interface BodyOptions {
  /** The key of a list in the body, of which the route wants only the last item. */
  readonly lastItemOf?: string;
}

const flaws = new WeakMap<FastifyRequest, string>();

/** Fastify's own parser refuses an empty body, and a key named `__proto__`. This one reads an empty body as absent, and that key as data. */
export function readJsonBodies(server: FastifyInstance, intake: BodyIntake): void {
  // Fastify gives a parser no reply.
  const replies = new WeakMap<FastifyRequest, FastifyReply>();
  server.addHook('preParsing', (request, reply, payload, done) => {
    replies.set(request, reply);
    done(null, payload);
  });
  const accept = (mediaType: string, read: (bytes: Buffer, request: FastifyRequest) => unknown): void => {
    server.addContentTypeParser(mediaType, async (request: FastifyRequest, payload: Readable) => {
      const reply = replies.get(request);
      if (!reply) throw new Error('A body came to be parsed before its preParsing hook had run.');
      const { lastItemOf } = request.routeOptions.config as BodyOptions;
      const buffer = lastItemOf === undefined ? undefined : new LastItemOnly(lastItemOf);
      const bytes = await intake.read(payload, reply, buffer);
      return bytes.length === 0 ? undefined : read(bytes, request);
    });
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

/** Throws `INVALID_INPUT`, with the value and its path, if the body holds a value that cannot be kept. */
export function assertExactBody(request: FastifyRequest): void {
  const flaw = flaws.get(request);
  if (flaw !== undefined) throw invalidInput(flaw);
}

function readJson(bytes: Buffer, request: FastifyRequest): unknown {
  const { value, flaw } = parseBody(bytes);
  if (flaw !== undefined) flaws.set(request, flaw);
  if (!('checksOwnBody' in request.routeOptions.config)) assertExactBody(request);
  return value;
}

function parseBody(bytes: Buffer): ReturnType<typeof readSentJson> {
  try {
    return readSentJson(bytes);
  } catch (error) {
    throw invalidInput(`The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}
