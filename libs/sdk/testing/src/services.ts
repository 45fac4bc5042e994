import type { Toolbox } from '@pawl/connectors';
import { Announcer, Inbox } from '@pawl/inbox-service';
import { PROVIDERS, type Run } from '@pawl/kernel';
import { ModelExecutor } from '@pawl/model-worker-service';
import type { Provider } from '@pawl/providers';
import { Reducer } from '@pawl/reducer-service';
import { Consumer, Worker, type Core } from '@pawl/runtime';
import { Timers } from '@pawl/timer-service';
import { ToolExecutor } from '@pawl/tool-worker-service';

/** Starts every service but the gateway. The returned function stops them, and aborts the calls in flight. */
export async function startServices(
  core: Core,
  toolbox: Toolbox,
  providerFor: (run: Run) => Provider,
): Promise<() => Promise<void>> {
  const tools = new ToolExecutor(core, toolbox);
  await tools.announce();

  const workers = [
    new Worker(core, tools),
    new Worker(core, {
      queues: PROVIDERS.map((provider) => `model.${provider}` as const),
      slots: core.settings.slots.model,
      execute: (call, run, permit) => new ModelExecutor(core, providerFor(run)).execute(call, run, permit),
    }),
  ];
  const running = new AbortController();
  const loops = [
    new Timers(core).run(running.signal),
    ...workers.map((worker) => worker.watchAborts(running.signal)),
  ];
  const consumers = [new Reducer(core), new Inbox(core), new Announcer(core), ...workers].map(
    (service) => new Consumer(core, service.feed, (job, signal) => service.handle(job, signal)),
  );

  return async () => {
    await Promise.all(consumers.map((consumer) => consumer.stop(0)));
    running.abort();
    await Promise.all(loops);
  };
}
