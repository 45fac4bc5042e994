import { Controller, Module, type DynamicModule } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { Job } from '@pawl/broker';
import type { Toolbox } from '@pawl/connectors';
import { Core, ToolExecutor, Worker } from '@pawl/runtime';
import { Duties, OnJob } from '@pawl/transport';

@Controller()
class ToolController {
  private readonly worker: Worker;

  constructor(core: Core, tools: ToolExecutor, duties: Duties) {
    this.worker = new Worker(core, tools);
    duties.services.add('tool');
    duties.prepare(() => tools.announce());
    duties.consume('tool', this.worker.feed);
    duties.keepRunning((signal) => this.worker.watchAborts(signal));
  }

  @OnJob('tool')
  call(@Payload() job: Job, @Ctx() stopping: AbortSignal): Promise<void> {
    return this.worker.handle(job, stopping);
  }
}

@Module({ controllers: [ToolController] })
export class ToolWorkerModule {
  static serving(toolbox: Toolbox): DynamicModule {
    const useFactory = (core: Core): ToolExecutor => new ToolExecutor(core, toolbox);
    return { module: ToolWorkerModule, providers: [{ provide: ToolExecutor, inject: [Core], useFactory }] };
  }
}
