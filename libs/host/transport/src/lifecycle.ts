import type { Job } from '@pawl/ports';
import type { Feed } from '@pawl/runtime';
import type { Reading } from '@pawl/telemetry';

/** What the services of one process have to do. Each adds its part while Nest builds it. */
export class Lifecycle {
  /** The names of the services. */
  readonly services = new Set<string>();
  readonly preparations: (() => Promise<unknown>)[] = [];
  readonly feeds = new Map<string, Feed>();
  /** The patterns whose jobs a request or another job may be waiting for. A stop takes those until the rest is done. */
  readonly awaited = new Set<string>();
  readonly loops: ((signal: AbortSignal) => Promise<void>)[] = [];
  readonly gauges: (() => Reading[] | Promise<Reading[]>)[] = [];

  /** Runs once the broker is there, before any job is taken. It is repeated if the broker goes away meanwhile. */
  prepare(step: () => Promise<unknown>): void {
    this.preparations.push(step);
  }

  /** Sends a feed's jobs to the handler that is marked `@OnJob(pattern)`. */
  consume<J extends Job>(pattern: string, feed: Feed<J>, { awaited = false } = {}): void {
    this.feeds.set(pattern, feed);
    if (awaited) this.awaited.add(pattern);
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
