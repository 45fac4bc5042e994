import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import { Consumer, requireBroker, type BaseCore, type Feed, type Handler } from '@pawl/runtime';
import { gauge, type Reading, type Sample } from '@pawl/telemetry';
import { isObservable, lastValueFrom } from 'rxjs';
import type { JobContext } from './on-job.ts';

/**
 * The Nest transport strategy for durable queues: JetStream on the mesh, SQLite in embedded mode.
 * A job is acknowledged only once its handler has finished without an error.
 */
export class QueueTransport extends Server implements CustomTransportStrategy {
  private readonly consumers = new Map<string, Consumer>();

  constructor(
    private readonly core: BaseCore,
    private readonly feeds: ReadonlyMap<string, Feed>,
  ) {
    super();
  }

  listen(listening: () => void): void {
    for (const [pattern, feed] of this.feeds)
      this.consumers.set(
        pattern,
        new Consumer(requireBroker(this.core, 'queues'), feed, this.handlerOf(pattern)),
      );
    listening();
  }

  /** Jobs that outlast the grace period are aborted and handed back. A second call can shorten it. */
  async close(graceMs = 0, except: ReadonlySet<string> = new Set()): Promise<void> {
    const closing = [...this.consumers].filter(([pattern]) => !except.has(pattern));
    await Promise.all(closing.map(([, consumer]) => consumer.stop(graceMs)));
  }

  /** The slots of each service, over all its feeds. */
  gauges(): Reading[] {
    const byService = (count: (consumer: Consumer) => number): Sample[] => {
      const totals = new Map<string, number>();
      for (const consumer of this.consumers.values()) {
        const [source] = consumer.feed.sources;
        if (!source) continue;
        const service = serviceOf(source.name);
        totals.set(service, (totals.get(service) ?? 0) + count(consumer));
      }
      return [...totals].map(([service, value]) => ({ labels: { service }, value }));
    };
    return [
      gauge(
        'pawl_slots',
        'Jobs that the process may work on at once.',
        byService(({ feed }) => feed.slots),
      ),
      gauge(
        'pawl_slots_busy',
        'Jobs that the process works on.',
        byService(({ busy }) => busy),
      ),
    ];
  }

  on(): void {
    throw new Error('The queue transport has no events.');
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Nest declares it so.
  unwrap<T>(): T {
    return this.core.broker as T;
  }

  /** Nest's own `handleEvent` resolves even when the handler threw, which would acknowledge failed work. */
  private handlerOf(pattern: string): Handler {
    const dot = pattern.indexOf('.');
    const [service, feed] = [pattern.slice(0, dot), pattern.slice(dot + 1)];
    const handler = this.getHandlerByPattern(service);
    if (!handler) throw new Error(`No handler is marked @OnJob('${service}').`);
    return async (job, stopping) => {
      const result: unknown = await handler(job, { feed, stopping } satisfies JobContext);
      if (isObservable(result)) await lastValueFrom(result, { defaultValue: undefined });
    };
  }
}

/** Only the intake is not named after its service. */
function serviceOf(queue: string): string {
  const dot = queue.indexOf('.');
  return dot < 0 ? 'reducer' : queue.slice(0, dot);
}
