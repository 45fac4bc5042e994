import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { signIn } from '../contract/responses/access.ts';
import type { User } from './user.ts';

export type SignIn = z.output<typeof signIn>;

/** Identifies the user of a request. It is a class and not an interface, so that Nest can inject it. */
export abstract class Authenticator {
  /** Applies to every request, also to those that need no user. Throws `FORBIDDEN`. */
  abstract checkOrigin(request: FastifyRequest): void;
  /** Throws `UNAUTHENTICATED`. */
  abstract identify(request: FastifyRequest): Promise<User>;
  abstract signIn(): Promise<SignIn>;
}
