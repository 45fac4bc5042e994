import type { Type } from '@nestjs/common';
import { modelWorkerService } from '@pawl/model-worker-service';
import type { Provider } from '@pawl/providers';
import { serviceModule } from '@pawl/transport';

export const ModelWorkerModule = {
  /** `served` names the providers whose queues it takes: by default, all. */
  calling: (provider: Provider, served?: readonly string[]): Type =>
    serviceModule('model', (core) => modelWorkerService(core, provider, { served })),
};
