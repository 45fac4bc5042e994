import type { OnModuleInit, Provider } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import type { Config } from '@pawl/config';
import { UI_MESSAGE_STREAM_HEADER } from '../chat/chunks.ts';

const PREFLIGHT_CACHE_SECONDS = 600;

/** Lets pages of the configured origins call the gateway. No cookie is ever read, so credentials stay disallowed. */
export function corsProviders(cors: Config['cors']): Provider[] {
  if (!cors) return [];
  const useFactory = (http: HttpAdapterHost<FastifyAdapter>): OnModuleInit => ({
    onModuleInit: () =>
      http.httpAdapter.enableCors({
        origin: cors.origins,
        methods: ['GET', 'POST', 'DELETE'],
        exposedHeaders: [UI_MESSAGE_STREAM_HEADER, 'location', 'retry-after', 'www-authenticate'],
        maxAge: PREFLIGHT_CACHE_SECONDS,
      }),
  });
  return [{ provide: 'cors', inject: [HttpAdapterHost], useFactory }];
}
