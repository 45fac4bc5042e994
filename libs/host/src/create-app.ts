import { Module, type DynamicModule, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { LIMITS } from '@pawl/kernel';
import { Core } from '@pawl/runtime';
import { Duties } from '@pawl/transport';
import { Phase, ProbesController } from './probes.ts';

export type ServiceModule = Type | DynamicModule;

/** Task ids and the ids of nested children are longer than Fastify expects a path segment to be. */
const LONGEST_ID = 4096;

@Module({ controllers: [ProbesController] })
class HostModule {}

/** The probes and the given services as one Nest application. Each can inject `Core`, `Duties` and `Phase`. */
export function createApp(
  services: readonly ServiceModule[],
  core: Core,
  duties: Duties,
): Promise<NestFastifyApplication> {
  const root: DynamicModule = {
    module: HostModule,
    global: true,
    imports: [...services],
    providers: [{ provide: Core, useValue: core }, { provide: Duties, useValue: duties }, Phase],
    exports: [Core, Duties, Phase],
  };
  const http = new FastifyAdapter({
    bodyLimit: LIMITS.valueBytes,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: LONGEST_ID },
  });
  return NestFactory.create<NestFastifyApplication>(root, http, { logger: false, abortOnError: false });
}
