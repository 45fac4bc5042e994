import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Phase } from '@pawl/host';
import { PawlError, TOOL_REQUEST_HEADER } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { BaseCore } from '@pawl/runtime';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { requireSmallBody } from '../access/anonymous-body.ts';
import { Authenticator } from '../access/authenticator.ts';
import { requireConfiningRoute } from '../access/confined-routes.ts';
import { requireRole, type User } from '../access/user.ts';
import type { Operation } from '../contract/operation.ts';
import { readJsonBodies } from './bodies.ts';
import { BodyIntake } from './body-intake.ts';
import { Readers } from './readers.ts';
import { beginSpan } from './trace.ts';

const MOST_POLLS = 80;
const POLL_EVERY_MS = 25;
const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-real-ip'];

const users = new WeakMap<FastifyRequest, User>();

/** Absent on a public route. */
export function userOf(request: FastifyRequest): User | undefined {
  return users.get(request);
}

/** What a request must pass before its body is read. A Nest guard would run only after that. */
@Injectable()
export class RequestGuard implements OnModuleInit {
  constructor(
    private readonly http: HttpAdapterHost,
    private readonly core: BaseCore,
    private readonly phase: Phase,
    private readonly authenticator: Authenticator,
    private readonly readers: Readers,
  ) {}

  onModuleInit(): void {
    const server = this.http.httpAdapter.getInstance<FastifyInstance>();
    server.addHook('onRequest', (request, reply) => this.admit(request, reply));
    readJsonBodies(server, new BodyIntake(this.core.clock));
    this.readers.watchResponses(server);
  }

  private async admit(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    // A model that could reach this API could approve its own calls.
    if (request.headers[TOOL_REQUEST_HEADER] !== undefined)
      throw new PawlError('FORBIDDEN', "Pawl's API takes no requests from Pawl's own tools.");
    this.authenticator.checkOrigin(request);
    if (request.is404) throw routeNotFound(request);
    const roles = rolesFor(request);
    if (roles === 'public') requireSmallBody(request);
    if (roles === undefined || roles === 'public') return;

    const { serving, stopping } = this.phase;
    if (stopping) {
      void reply.header('connection', 'close');
      throw new Unavailable('The gateway is stopping. Try again shortly.');
    }
    const user = await this.authenticator.identify(request);
    if (roles !== 'any') requireRole(user, roles);
    requireConfiningRoute(user, request);
    users.set(request, user);
    if (this.core.tracer) beginSpan(this.core.tracer, reply);
    if (!serving && !this.phase.serving) await this.awaitServing();
  }

  /** A run that started any earlier could miss the definitions that are published at start-up. */
  private async awaitServing(): Promise<void> {
    for (let poll = 0; poll < MOST_POLLS; poll++) {
      await new Promise<void>((resolve) => this.core.clock.after(POLL_EVERY_MS, resolve));
      if (this.phase.serving) return;
    }
    throw new Unavailable('The gateway is starting or stopping. Try again shortly.');
  }
}

/** Scrapers come straight to a process. Whoever asks for its metrics through a proxy may be anyone. */
function rolesFor({ routeOptions, headers }: FastifyRequest): Operation['roles'] | undefined {
  const isProxied = PROXY_HEADERS.some((name) => headers[name] !== undefined);
  if (routeOptions.url === '/metrics' && isProxied) return ['viewer'];
  return (routeOptions.config as Partial<Pick<Operation, 'roles'>>).roles;
}

export function routeNotFound({ method, url }: FastifyRequest): PawlError {
  const path = url.replace(/\?.*/s, '');
  return new PawlError('ROUTE_NOT_FOUND', `There is no route ${method} ${path}. /openapi.json lists them.`);
}
