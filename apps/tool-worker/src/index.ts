import { Controller, Module, type DynamicModule, type OnModuleDestroy } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { Toolbox, ToolServer } from '@pawl/connectors';
import type { Job } from '@pawl/ports';
import { Core, Throttle, Worker } from '@pawl/runtime';
import { ToolExecutor } from '@pawl/tool-worker-service';
import { Lifecycle, OnJob } from '@pawl/transport';

@Controller()
class ToolController implements OnModuleDestroy {
  private readonly worker: Worker;

  constructor(
    core: Core,
    private readonly tools: ToolExecutor,
    lifecycle: Lifecycle,
  ) {
    this.worker = new Worker(core, tools, { throttle: new Throttle(core, tools) });
    lifecycle.services.add('tool');
    lifecycle.prepare(() => tools.announce());
    lifecycle.consume('tool', this.worker.feed);
    lifecycle.keepRunning((signal) => this.worker.watchAborts(signal));
    lifecycle.keepRunning((signal) => tools.attendServers(signal));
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
