import { PawlError } from '@pawl/kernel';
import type { FastifyRequest } from 'fastify';
import { Authenticator, type SignIn } from './authenticator.ts';
import type { Issuer } from './issuer.ts';
import type { StaticTokens } from './static-tokens.ts';
import type { User } from './user.ts';

/** Knows users by the `Authorization` header, which no page of another site can make a browser send. */
export class Bearer extends Authenticator {
  constructor(
    private readonly tokens: StaticTokens,
    private readonly issuer?: Issuer,
  ) {
    super();
  }

  checkOrigin(): void {
    // Every host and origin is allowed, because a browser sends no token by itself and no cookie is read.
  }

  async identify({ headers }: FastifyRequest): Promise<User> {
    const [, token] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    if (token === undefined) {
      throw unauthenticated(
        'Send a token as "Authorization: Bearer <token>". The pawl command reads PAWL_TOKEN.',
      );
    }
    const user = (await this.tokens.find(token)) ?? (await this.issuer?.verify(token));
    if (!user) throw unauthenticated('The token is not known.');
    return user;
  }

  async signIn(): Promise<SignIn> {
    return { required: true, tokens: this.tokens.any, oidc: await this.issuer?.client() };
  }
}

export function unauthenticated(message: string): PawlError {
  return new PawlError('UNAUTHENTICATED', message);
}
