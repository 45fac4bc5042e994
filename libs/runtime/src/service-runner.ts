import { retryOutages } from '@pawl/ports';
import { Consumer } from './jobs/consumer.ts';
import type { Service } from './service.ts';

/** Runs services where there is no Nest application: in the testing kit and in the simulation. */
export class ServiceRunner {
  private readonly starting = new AbortController();
  private readonly running = new AbortController();
  private readonly consumers: { readonly consumer: Consumer; readonly isAwaited: boolean }[] = [];
  private loops: Promise<void>[] = [];

  constructor(
    private readonly core: ConstructorParameters<typeof Consumer>[0],
    private readonly services: readonly Service[],
  ) {}

  /** Resolves once the services take jobs, or were stopped before that. */
  async start(): Promise<void> {
    const { core, services } = this;
    const { signal } = this.starting;
    try {
      for (const step of services.flatMap(({ preparations = [] }) => preparations))
        await retryOutages(core.clock, signal, step);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    if (signal.aborted) return;

    this.loops = services.flatMap(({ loops = [] }) => loops.map(async (loop) => loop(this.running.signal)));
    for (const { handlers = {}, awaited = [] } of services) {
      for (const [name, handler] of Object.entries(handlers)) {
        const consumer = new Consumer(core, handler.feed, (job, stopping) => handler.handle(job, stopping));
        this.consumers.push({ consumer, isAwaited: awaited.includes(name) });
      }
    }
  }

  /** Takes no more jobs, and hands back those that outlast the grace period. */
  async stop(graceMs: number): Promise<void> {
    const { clock } = this.core;
    const deadline = clock.now() + graceMs;
    this.starting.abort();
    for (const last of [false, true]) {
      const stopping = this.consumers.filter(({ isAwaited }) => isAwaited === last);
      await Promise.all(stopping.map(({ consumer }) => consumer.stop(Math.max(0, deadline - clock.now()))));
    }
    this.running.abort();
    await Promise.all(this.loops);
    for (const { close } of this.services) await close?.();
  }
}
