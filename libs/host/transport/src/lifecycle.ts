import type { Feed, Service } from '@pawl/runtime';
import type { Reading } from '@pawl/telemetry';

/** What the services of one process have to do. Each adds its part while Nest builds it. */
export class Lifecycle {
  /** The names of the services. */
  readonly services = new Set<string>();
  readonly preparations: (() => Promise<unknown>)[] = [];
  /** By pattern: the name of the service, a dot, and the name of its handler. */
  readonly feeds = new Map<string, Feed>();
  /** The patterns whose jobs a request or another job may be waiting for. A stop takes those until the rest is done. */
  readonly awaited = new Set<string>();
  readonly loops: ((signal: AbortSignal) => Promise<void>)[] = [];
  readonly gauges: (() => Reading[] | Promise<Reading[]>)[] = [];

  add(name: string, { preparations = [], handlers = {}, awaited = [], loops = [], gauges }: Service): void {
    this.services.add(name);
    this.preparations.push(...preparations);
    for (const [handler, { feed }] of Object.entries(handlers)) this.feeds.set(`${name}.${handler}`, feed);
    for (const handler of awaited) this.awaited.add(`${name}.${handler}`);
    for (const loop of loops) this.keepRunning(async (signal) => loop(signal));
    if (gauges) this.report(gauges);
  }

  /** Runs once the broker is there, before any job is taken. It is repeated if the broker goes away meanwhile. */
  prepare(step: () => Promise<unknown>): void {
    this.preparations.push(step);
  }

  /** Runs beside the handlers. The signal aborts once they have all stopped. */
  keepRunning(loop: (signal: AbortSignal) => Promise<void>): void {
    this.loops.push(loop);
  }

  /** Is asked at each scrape of `/metrics`. It must answer promptly, and never throw. */
  report(gauges: () => Reading[] | Promise<Reading[]>): void {
    this.gauges.push(gauges);
  }
}
