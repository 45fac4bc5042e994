import type { Failure } from './failure.ts';
import type { JsonObject } from './json.ts';

/** What a start resolved to in the stores, looked up before its machine sees it. */
export type Admission<Setup = unknown> = Admitted<Setup> | { readonly ok: false; readonly error: Failure };

export interface Admitted<Setup = unknown> {
  readonly ok: true;
  /** The definition, as `name@version`. Absent for one that came inline. */
  readonly ref?: string;
  /** The definition store's revision, at which descendants resolve their refs. */
  readonly revision: number;
  readonly context: JsonObject;
  readonly setup: Setup;
  readonly warnings: readonly string[];
}
