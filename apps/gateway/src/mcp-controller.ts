import { All, Controller, Res } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { BaseCore } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { CHECKS_OWN_BODY } from './http/bodies.ts';
import { Peer } from './peer/peer.ts';

@Controller()
export class McpController {
  constructor(private readonly core: BaseCore) {}

  @All('mcp')
  @RouteConfig({ id: 'mcp', roles: ['caller', 'viewer'], ...CHECKS_OWN_BODY })
  async call(@Res() reply: FastifyReply): Promise<void> {
    // There is no session, so none to stream notifications for, or to end.
    if (reply.request.method !== 'POST') return void reply.status(405).header('allow', 'POST').send();
    // The SDK is loaded by the first request that needs it.
    const { answer } = await import('./mcp/endpoint.ts');
    await answer(new Peer(this.core, reply));
  }
}
