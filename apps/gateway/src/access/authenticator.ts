import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { tokenRequest } from '../contract/operations/access.ts';
import type { signIn, tokens } from '../contract/responses/access.ts';
import type { User } from './user.ts';

export type SignIn = z.output<typeof signIn>;
export type TokenRequest = z.output<typeof tokenRequest>;
export type Tokens = z.output<typeof tokens>;

/** RFC 9728 puts a resource's metadata here, followed by the resource's own path. */
export const RESOURCE_METADATA_PATH = '/.well-known/oauth-protected-resource';
export const MCP_PATH = '/mcp';

/** Identifies the user of a request. It is a class and not an interface, so that Nest can inject it. */
export abstract class Authenticator {
  /** Applies to every request, also to those that need no user. Throws `FORBIDDEN`. */
  abstract checkOrigin(request: FastifyRequest): void;
  /** Throws `UNAUTHENTICATED`. */
  abstract identify(request: FastifyRequest): Promise<User>;
  /** The `WWW-Authenticate` header for a request that was not identified. */
  abstract challenge(request: FastifyRequest): string;
  abstract signIn(): Promise<SignIn>;
  /** Gives nothing unless the console's OIDC client has a secret. */
  abstract requestTokens(request: TokenRequest): Promise<Tokens | undefined>;
  /** The RFC 9728 metadata of the resource at this path. Gives nothing without an OIDC issuer. */
  abstract describeResource(request: FastifyRequest, path: string): Promise<object | undefined>;
}
