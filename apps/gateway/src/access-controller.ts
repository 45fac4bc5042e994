import { Controller, Get, Header, Req } from '@nestjs/common';
import { PawlError } from '@pawl/kernel';
import type { FastifyRequest } from 'fastify';
import {
  Authenticator,
  MCP_PATH,
  RESOURCE_METADATA_PATH,
  type SignIn,
  type Tokens,
} from './access/authenticator.ts';
import type { User } from './access/user.ts';
import { routeNotFound } from './http/request-guard.ts';
import { Checked, Route, type CheckedRequest } from './http/route.ts';

@Controller()
export class AccessController {
  constructor(private readonly authenticator: Authenticator) {}

  @Route('getSignIn')
  signIn(): Promise<SignIn> {
    return this.authenticator.signIn();
  }

  @Route('requestTokens')
  @Header('cache-control', 'no-store')
  async tokens(@Checked() { body }: CheckedRequest<'requestTokens'>): Promise<Tokens> {
    const tokens = await this.authenticator.requestTokens(body);
    if (tokens) return tokens;
    throw new PawlError('NOT_OFFERED', 'The gateway asks for tokens only if auth.oidc has a secretRef.');
  }

  @Route('getUser')
  user(@Checked() { user }: CheckedRequest<'getUser'>): User {
    return user;
  }

  @Get(RESOURCE_METADATA_PATH)
  @Header('cache-control', 'no-store')
  gatewayMetadata(@Req() request: FastifyRequest): Promise<object> {
    return this.metadata(request, '');
  }

  @Get(RESOURCE_METADATA_PATH + MCP_PATH)
  @Header('cache-control', 'no-store')
  mcpMetadata(@Req() request: FastifyRequest): Promise<object> {
    return this.metadata(request, MCP_PATH);
  }

  private async metadata(request: FastifyRequest, path: string): Promise<object> {
    const metadata = await this.authenticator.describeResource(request, path);
    if (!metadata) throw routeNotFound(request);
    return metadata;
  }
}
