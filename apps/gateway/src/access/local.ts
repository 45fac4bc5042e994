import { isLoopback } from '@pawl/config';
import { PawlError } from '@pawl/kernel';
import type { FastifyRequest } from 'fastify';
import { Authenticator, type SignIn } from './authenticator.ts';
import type { User } from './user.ts';

/** Without `auth`, whoever is on this machine is the one user, but a web page in their browser is not. */
export class Local extends Authenticator {
  constructor(private readonly trustedOrigins: readonly string[] = []) {
    super();
  }

  /** A page on another site gives itself away by its Origin, or by its Host if its name resolves to loopback. */
  checkOrigin({ host, hostname, headers }: FastifyRequest): void {
    if (!isLoopback(hostname)) {
      throw new PawlError('FORBIDDEN', 'The Host header must be localhost or a loopback address.');
    }
    if (
      headers.origin !== undefined &&
      ![`http://${host}`, ...this.trustedOrigins].includes(headers.origin)
    ) {
      throw new PawlError(
        'FORBIDDEN',
        'Pages of another origin may not call this API, unless cors.origins names it.',
      );
    }
  }

  identify(): Promise<User> {
    return Promise.resolve({ name: 'local', roles: ['admin'] });
  }

  challenge(): string {
    return 'Bearer';
  }

  signIn(): Promise<SignIn> {
    return Promise.resolve({ required: false, tokens: false });
  }

  requestTokens(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  describeResource(): Promise<undefined> {
    return Promise.resolve(undefined);
  }
}
