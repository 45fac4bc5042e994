import { Controller, Module, type DynamicModule } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import { ModelExecutor } from '@pawl/model-worker-service';
import type { Job } from '@pawl/ports';
import type { Provider } from '@pawl/providers';
import { Core, Throttle, Worker } from '@pawl/runtime';
import { Lifecycle, OnJob } from '@pawl/transport';

@Controller()
class ModelController {
  constructor(
    private readonly worker: Worker,
    lifecycle: Lifecycle,
  ) {
    lifecycle.services.add('model');
    lifecycle.consume('model', worker.feed);
    lifecycle.keepRunning((signal) => worker.watchAborts(signal));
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
