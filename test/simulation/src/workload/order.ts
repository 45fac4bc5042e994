import type { JsonObject, RunType } from '@pawl/kernel';

/** What a caller asks for. Callers, faults and the checks of the kernel know no more of a run than this. */
export interface Order {
  readonly type: RunType;
  /** No two orders have the same. */
  readonly input: JsonObject;
  /** What a fork of the run may edit, without changing how it ends. */
  readonly variables?: JsonObject;
}
