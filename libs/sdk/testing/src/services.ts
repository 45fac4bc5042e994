import type { Toolbox } from '@pawl/connectors';
import { inboxService } from '@pawl/inbox-service';
import type { Run } from '@pawl/kernel';
import { modelWorkerService } from '@pawl/model-worker-service';
import type { Provider } from '@pawl/providers';
import { reducerService } from '@pawl/reducer-service';
import { ServiceRunner, type Core } from '@pawl/runtime';
import { timerService } from '@pawl/timer-service';
import { toolWorkerService } from '@pawl/tool-worker-service';

/** A call that waited out a provider's pause would wait for ever, because here no pause ends by itself. */
const UNTHROTTLED = { throttled: false };

/** Starts every service but the gateway. The returned function stops them, and aborts the calls in flight. */
export async function startServices(
  core: Core,
  toolbox: Toolbox,
  providerFor: (run: Run) => Provider,
): Promise<() => Promise<void>> {
  const runner = new ServiceRunner(core, [
    reducerService(core),
    modelWorkerService(core, providerFor, UNTHROTTLED),
    toolWorkerService(core, toolbox, UNTHROTTLED),
    timerService(core),
    inboxService(core),
  ]);
  await runner.start();
  return () => runner.stop(0);
}
