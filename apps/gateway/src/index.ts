import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import type { Config } from '@pawl/config';
import { BaseCore } from '@pawl/runtime';
import type { Secrets } from '@pawl/secrets';
import { A2aController } from './a2a-controller.ts';
import { AccessController } from './access-controller.ts';
import { Authenticator } from './access/authenticator.ts';
import { authenticatorFor, type AccessOptions } from './access/index.ts';
import { ChatController } from './chat/chat-controller.ts';
import { ConsoleController } from './console/console-controller.ts';
import { ConversationsController } from './conversations-controller.ts';
import { DeadLettersController } from './dead-letters-controller.ts';
import { DefinitionsController } from './definitions-controller.ts';
import { ErasuresController } from './erasures-controller.ts';
import { FleetController } from './fleet-controller.ts';
import { corsProviders } from './http/cors.ts';
import { EventStreams } from './http/event-stream.ts';
import { ProblemFilter } from './http/problem-filter.ts';
import { Readers } from './http/readers.ts';
import { RequestGuard } from './http/request-guard.ts';
import { McpController } from './mcp-controller.ts';
import { OpenApiController } from './openapi-controller.ts';
import { PausesController } from './pauses-controller.ts';
import { RunsController } from './runs-controller.ts';
import { SchedulesController } from './schedules-controller.ts';
import { SignalsController } from './signals-controller.ts';
import { TasksController } from './tasks-controller.ts';
import { UsageController } from './usage-controller.ts';

@Module({
  controllers: [
    AccessController,
    RunsController,
    ConversationsController,
    SignalsController,
    TasksController,
    DefinitionsController,
    SchedulesController,
    DeadLettersController,
    UsageController,
    ErasuresController,
    FleetController,
    PausesController,
    OpenApiController,
    ConsoleController,
    ChatController,
    A2aController,
    McpController,
  ],
  providers: [
    RequestGuard,
    EventStreams,
    { provide: Readers, inject: [BaseCore], useFactory: ({ clock }: BaseCore) => new Readers(clock) },
    { provide: APP_FILTER, useClass: ProblemFilter },
  ],
})
export class GatewayModule {
  /** Throws `INVALID_CONFIG` for a host beyond loopback without `auth`, and for tokens that cannot be used. */
  static async on(
    config: Pick<Config, 'auth' | 'host' | 'cors' | 'publicURL'>,
    secrets: Secrets,
    options: AccessOptions = {},
  ): Promise<DynamicModule> {
    const useValue = await authenticatorFor(config, secrets, options);
    return {
      module: GatewayModule,
      providers: [{ provide: Authenticator, useValue }, ...corsProviders(config.cors)],
    };
  }
}
