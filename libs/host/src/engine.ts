import type { BaseCore } from '@pawl/runtime';

/** What carries runs in place of the queues and their services. The host closes its core. */
export interface Engine {
  readonly core: BaseCore;
  readonly start?: () => Promise<void>;
  /** A second call can shorten the grace period. */
  readonly stop?: (graceMs: number) => Promise<void>;
}
