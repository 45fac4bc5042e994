import { Controller, Module, type DynamicModule, type OnModuleDestroy } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { Job } from '@pawl/broker';
import type { Toolbox, ToolServer } from '@pawl/connectors';
import { Core, Throttle, ToolExecutor, Worker } from '@pawl/runtime';
import { Duties, OnJob } from '@pawl/transport';

@Controller()
class ToolController implements OnModuleDestroy {
  private readonly worker: Worker;

  constructor(
    core: Core,
    private readonly tools: ToolExecutor,
    duties: Duties,
  ) {
    this.worker = new Worker(core, tools, { throttle: new Throttle(core, tools) });
    duties.services.add('tool');
    duties.prepare(() => tools.announce());
    duties.consume('tool', this.worker.feed);
    duties.keepRunning((signal) => this.worker.watchAborts(signal));
    duties.keepRunning((signal) => tools.attendServers(signal));
  }

  onModuleDestroy(): Promise<void> {
    return this.tools.closeServers();
  }

  @OnJob('tool')
  call(@Payload() job: Job, @Ctx() stopping: AbortSignal): Promise<void> {
    return this.worker.handle(job, stopping);
  }
}

@Module({ controllers: [ToolController] })
export class ToolWorkerModule {
  static serving(toolbox: Toolbox, servers: readonly ToolServer[] = []): DynamicModule {
    const useFactory = (core: Core): ToolExecutor => new ToolExecutor(core, toolbox, servers);
    return { module: ToolWorkerModule, providers: [{ provide: ToolExecutor, inject: [Core], useFactory }] };
  }
}
