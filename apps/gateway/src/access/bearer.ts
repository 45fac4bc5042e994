import { PawlError } from '@pawl/kernel';
import type { FastifyRequest } from 'fastify';
import { originOf } from '../http/origin.ts';
import {
  Authenticator,
  MCP_PATH,
  RESOURCE_METADATA_PATH,
  type SignIn,
  type TokenRequest,
  type Tokens,
} from './authenticator.ts';
import type { Issuer } from './issuer.ts';
import type { StaticTokens } from './static-tokens.ts';
import type { User } from './user.ts';

/** Knows users by the `Authorization` header, which no page of another site can make a browser send. */
export class Bearer extends Authenticator {
  constructor(
    private readonly tokens: StaticTokens,
    private readonly issuer?: Issuer,
    private readonly publicURL?: string,
  ) {
    super();
  }

  checkOrigin(): void {
    // Every host and origin is allowed, because a browser sends no token by itself and no cookie is read.
  }

  async identify(request: FastifyRequest): Promise<User> {
    const [, token] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '') ?? [];
    if (token === undefined) {
      throw unauthenticated(
        'Send a token as "Authorization: Bearer <token>". The pawl command reads PAWL_TOKEN.',
      );
    }
    // An MCP client asks for a token whose audience is the server's URL. A request's own Host is no proof of that.
    const resource = isMcp(request) && this.publicURL !== undefined ? this.publicURL + MCP_PATH : undefined;
    const user = (await this.tokens.find(token)) ?? (await this.issuer?.verify(token, resource));
    if (!user) throw unauthenticated('The token is not known.');
    return user;
  }

  challenge(request: FastifyRequest): string {
    if (!this.issuer || !isMcp(request)) return 'Bearer';
    const url = this.addressFor(request) + RESOURCE_METADATA_PATH + MCP_PATH;
    return `Bearer resource_metadata="${url.replace(/["\\]/g, encodeURIComponent)}"`;
  }

  async signIn(): Promise<SignIn> {
    return { required: true, tokens: this.tokens.any, oidc: await this.issuer?.client() };
  }

  async requestTokens(request: TokenRequest): Promise<Tokens | undefined> {
    return this.issuer?.requestTokens(request);
  }

  async describeResource(request: FastifyRequest, path: string): Promise<object | undefined> {
    if (!this.issuer) return undefined;
    const { issuer, scopes } = await this.issuer.authorizationServer();
    return {
      resource: this.addressFor(request) + path,
      resource_name: 'Pawl',
      authorization_servers: [issuer],
      scopes_supported: scopes,
      bearer_methods_supported: ['header'],
    };
  }

  private addressFor(request: FastifyRequest): string {
    return this.publicURL ?? originOf(request);
  }
}

function isMcp({ routeOptions }: FastifyRequest): boolean {
  return routeOptions.url === MCP_PATH;
}

export function unauthenticated(message: string): PawlError {
  return new PawlError('UNAUTHENTICATED', message);
}
