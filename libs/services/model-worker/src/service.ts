import { Throttle, Worker, type CoreOf, type Service } from '@pawl/runtime';
import { ModelExecutor, type ProviderChoice } from './model-executor.ts';

type ModelCore = CoreOf<typeof ModelExecutor> & CoreOf<typeof Worker> & CoreOf<typeof Throttle>;

export interface ModelWorkerOptions {
  /** The providers whose queues it takes. By default, all. */
  readonly served?: readonly string[];
  /** Whether calls wait for quotas, and for the pauses that providers ask for. By default they do. */
  readonly throttled?: boolean;
}

/** Makes the calls to models. */
export function modelWorkerService(
  core: ModelCore,
  provider: ProviderChoice,
  { served, throttled = true }: ModelWorkerOptions = {},
): Service {
  const executor = new ModelExecutor(core, provider, served);
  const worker = new Worker(core, executor, throttled ? { throttle: new Throttle(core, executor) } : {});
  return { handlers: { call: worker }, loops: [(signal) => worker.watchAborts(signal)] };
}
