import { Controller, Module, type OnModuleDestroy, type Type } from '@nestjs/common';
import { Ctx, Payload } from '@nestjs/microservices';
import type { Job } from '@pawl/ports';
import { Core, type Service } from '@pawl/runtime';
import { Lifecycle } from './lifecycle.ts';
import { OnJob, type JobContext } from './on-job.ts';

/** The Nest module of a service. Its controller gets the service's jobs from the queue transport. */
export function serviceModule(name: string, describe: (core: Core) => Service): Type {
  @Controller()
  class ServiceController implements OnModuleDestroy {
    private readonly service: Service;

    constructor(core: Core, lifecycle: Lifecycle) {
      this.service = describe(core);
      lifecycle.add(name, this.service);
    }

    @OnJob(name)
    handle(@Payload() job: Job, @Ctx() { feed, stopping }: JobContext): Promise<void> {
      const handler = this.service.handlers?.[feed];
      if (!handler) throw new Error(`The ${name} service has no handler for the feed ${feed}.`);
      return handler.handle(job, stopping);
    }

    async onModuleDestroy(): Promise<void> {
      await this.service.close?.();
    }
  }

  @Module({ controllers: [ServiceController] })
  class ServiceModule {}
  return ServiceModule;
}
