import type { Job } from '@pawl/ports';
import type { Reading } from '@pawl/telemetry';
import type { Feed } from './jobs/consumer.ts';

/** One kind of job: where it comes from, and what is done with it. */
export interface JobHandler {
  readonly feed: Feed;
  /** Resolves when the job is done. The signal aborts when the process must stop without it. */
  handle(job: Job, stopping: AbortSignal): Promise<void>;
}

/** All that one service does. The Nest apps, the testing kit and the simulation each run it from this description. */
export interface Service {
  /** They run in order once the store is there, before any job is taken. One that meets an outage is repeated. */
  readonly preparations?: readonly (() => Promise<unknown>)[];
  /** By name. */
  readonly handlers?: Readonly<Record<string, JobHandler>>;
  /** The handlers whose jobs a request or another job may be waiting for. A stop ends them last. */
  readonly awaited?: readonly string[];
  /** They begin after the preparations, and run beside the handlers. The signal aborts once those have all stopped. */
  readonly loops?: readonly ((signal: AbortSignal) => Promise<void> | void)[];
  /** Is asked at each scrape of `/metrics`. It must answer promptly, and never throw. */
  readonly gauges?: () => Promise<Reading[]>;
  /** Lets go of what the service holds, after its loops have ended. */
  readonly close?: () => Promise<void>;
}

/** The parts of the core that a class is built from. */
export type CoreOf<Class> = Class extends new (core: infer Parts, ...rest: never[]) => unknown
  ? Parts
  : never;
