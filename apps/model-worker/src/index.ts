import { Controller, Module, type DynamicModule } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { Job } from '@pawl/broker';
import type { Provider } from '@pawl/llm';
import { Core, ModelExecutor, Throttle, Worker } from '@pawl/runtime';
import { Duties, OnJob } from '@pawl/transport';

@Controller()
class ModelController {
  constructor(
    private readonly worker: Worker,
    duties: Duties,
  ) {
    duties.services.add('model');
    duties.consume('model', worker.feed);
    duties.keepRunning((signal) => worker.watchAborts(signal));
  }

  @OnJob('model')
  call(@Payload() job: Job, @Ctx() stopping: AbortSignal): Promise<void> {
    return this.worker.handle(job, stopping);
  }
}

@Module({ controllers: [ModelController] })
export class ModelWorkerModule {
  /** `served` names the providers whose queues it takes: by default, all. */
  static calling(provider: Provider, served?: readonly string[]): DynamicModule {
    const useFactory = (core: Core): Worker => {
      const executor = new ModelExecutor(core, provider, served);
      return new Worker(core, executor, { throttle: new Throttle(core, executor) });
    };
    return { module: ModelWorkerModule, providers: [{ provide: Worker, inject: [Core], useFactory }] };
  }
}
