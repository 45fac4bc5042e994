import { Controller, Get, Param, Post, Res } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { BaseCore } from '@pawl/runtime';
import type { FastifyReply } from 'fastify';
import { cardOf } from './a2a/card.ts';
import { Authenticator } from './access/authenticator.ts';
import { Local } from './access/local.ts';
import { CHECKS_OWN_BODY } from './http/bodies.ts';
import { EventStreams } from './http/event-stream.ts';
import { findOffer } from './peer/offer.ts';
import { Peer } from './peer/peer.ts';

/** Each method asks for more, as its like in the HTTP API does. */
const ENTRY = { id: 'a2a', roles: ['caller', 'viewer', 'approver'] };

interface Address {
  readonly kind: string;
  readonly ref: string;
}

@Controller('a2a/:kind/:ref')
export class A2aController {
  constructor(
    private readonly core: BaseCore,
    private readonly streams: EventStreams,
    private readonly authenticator: Authenticator,
  ) {}

  @Get('.well-known/agent-card.json')
  @RouteConfig(ENTRY)
  async card(@Param() address: Address, @Res({ passthrough: true }) reply: FastifyReply): Promise<object> {
    void reply.header('cache-control', 'no-store');
    const { user } = new Peer(this.core, reply);
    return cardOf(await findOffer(this.core, user, address), reply.request, {
      open: this.authenticator instanceof Local,
    });
  }

  @Post()
  @RouteConfig({ ...ENTRY, ...CHECKS_OWN_BODY })
  async call(@Param() address: Address, @Res() reply: FastifyReply): Promise<void> {
    const peer = new Peer(this.core, reply);
    const offer = await findOffer(this.core, peer.user, address);
    // The SDK is loaded by the first request that needs it.
    const { answer } = await import('./a2a/endpoint.ts');
    await answer(peer, offer, this.streams);
  }
}
