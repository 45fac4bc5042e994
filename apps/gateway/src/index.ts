import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { PawlError } from '@pawl/kernel';
import { DeadLettersController } from './dead-letters-controller.ts';
import { DefinitionsController } from './definitions-controller.ts';
import { isLoopback } from './http/access.ts';
import { Entrance } from './http/entrance.ts';
import { ProblemFilter } from './http/problem-filter.ts';
import { OpenApiController } from './openapi-controller.ts';
import { RunsController } from './runs-controller.ts';
import { TasksController } from './tasks-controller.ts';

@Module({
  controllers: [
    RunsController,
    TasksController,
    DefinitionsController,
    DeadLettersController,
    OpenApiController,
  ],
  providers: [Entrance, { provide: APP_FILTER, useClass: ProblemFilter }],
})
export class GatewayModule {
  /** The gateway of a process that listens on `host`. Throws `INVALID_CONFIG` unless that is loopback. */
  static on(host: string): DynamicModule {
    if (!isLoopback(host)) {
      throw new PawlError(
        'INVALID_CONFIG',
        `The gateway has no authentication, so it listens on loopback only, not on ${host}. Set PAWL_HOST to 127.0.0.1, or unset it.`,
      );
    }
    return { module: GatewayModule };
  }
}
