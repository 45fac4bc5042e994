import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { LIMITS } from '@pawl/kernel';
import { BaseCore, Core } from '@pawl/runtime';
import { Lifecycle } from '@pawl/transport';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Phase } from './phase.ts';
import { ProbesController } from './probes.ts';
import { Requests } from './requests.ts';

export type ServiceModule = Type | DynamicModule;

/** Task ids and the ids of nested children are longer than Fastify expects a path segment to be. */
export const LONGEST_ID = 4096;

@Module({ controllers: [ProbesController] })
class HostModule {}

/**
 * The probes and the given services as one Nest application. Each can inject `BaseCore`, `Lifecycle` and `Phase`,
 * and on a host with a broker `Core`.
 */
export function createApp(
  services: readonly ServiceModule[],
  core: BaseCore,
  lifecycle: Lifecycle,
): Promise<NestFastifyApplication> {
  const providers = [
    { provide: BaseCore, useValue: core },
    ...(core instanceof Core ? [{ provide: Core, useValue: core }] : []),
    { provide: Lifecycle, useValue: lifecycle },
    Phase,
  ];
  const root: DynamicModule = {
    module: HostModule,
    global: true,
    imports: [...services],
    providers,
    exports: providers,
  };
  const http = new FastifyAdapter({
    bodyLimit: LIMITS.valueBytes,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: LONGEST_ID },
    // The router's own refusals, such as that of a malformed URL, would bypass Nest's exception filters.
    frameworkErrors: (error: FastifyError, request: FastifyRequest, reply: FastifyReply) =>
      request.server.errorHandler(error, request, reply),
  });
  const fastify = http.getInstance<FastifyInstance>();
  fastify.decorate('requests', new Requests(fastify.server, core.clock));
  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest declares its plain options as a class.
  return NestFactory.create<NestFastifyApplication>(root, http, {
    logger: false,
    abortOnError: false,
    // The gateway reads bodies by its own rules, and no other service takes one.
    bodyParser: false,
  });
}
