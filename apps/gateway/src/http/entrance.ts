import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Unavailable } from '@pawl/broker';
import { Phase } from '@pawl/host';
import { PawlError } from '@pawl/kernel';
import { Core } from '@pawl/runtime';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { authenticate } from './access.ts';
import { readJsonBodies } from './bodies.ts';

const LOOKS = 80;
const LOOK_EVERY_MS = 25;

/** What a request must pass before its body is read. A Nest guard would run only after that. */
@Injectable()
export class Entrance implements OnModuleInit {
  constructor(
    private readonly http: HttpAdapterHost,
    private readonly core: Core,
    private readonly phase: Phase,
  ) {}

  onModuleInit(): void {
    const server = this.http.httpAdapter.getInstance<FastifyInstance>();
    server.addHook('onRequest', (request) => this.admit(request));
    readJsonBodies(server);
  }

  private async admit(request: FastifyRequest): Promise<void> {
    // The route's pattern, which no spelling of the path can disguise.
    const route = request.routeOptions.url;
    if (route === undefined) throw routeNotFound(request);
    if (!route.startsWith('/v1/')) return;
    authenticate(request);
    if (!this.phase.serving) await this.awaitServing();
  }

  /** A run that started any earlier could miss the definitions that are published at start-up. */
  private async awaitServing(): Promise<void> {
    for (let look = 0; look < LOOKS; look++) {
      await new Promise<void>((resolve) => this.core.clock.after(LOOK_EVERY_MS, resolve));
      if (this.phase.serving) return;
    }
    throw new Unavailable('The gateway is starting or stopping. Try again shortly.');
  }
}

export function routeNotFound({ method, url }: FastifyRequest): PawlError {
  const path = url.replace(/\?.*/s, '');
  return new PawlError('ROUTE_NOT_FOUND', `There is no route ${method} ${path}. /openapi.json lists them.`);
}
