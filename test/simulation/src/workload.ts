import type { Toolbox } from '@pawl/connectors';
import type { DefinitionFile } from '@pawl/definitions';
import type { EffectAddress } from '@pawl/kernel';
import type { Provider } from '@pawl/providers';
import type { Evidence } from './audit/evidence.ts';
import type { Violation } from './audit/invariants.ts';
import type { Process } from './engine/process.ts';
import type { Mesh } from './mesh/mesh.ts';

/** What one simulation asks of Pawl: its callers, its people, its model and its tools. */
export interface Workload {
  /** These are published before the faults begin. */
  readonly definitions: readonly DefinitionFile[];
  /** Whether its runs expire or are erased while it goes on. */
  readonly deletesRuns?: boolean;
  provider(process: Process, call: EffectAddress): Provider;
  toolbox(process: Process): Toolbox;
  /** Resolves when the callers have nothing left to ask or to wait for. */
  runCallers(mesh: Mesh): Promise<void>;
  /** People work on their tasks until the signal aborts. */
  runStaff(mesh: Mesh, signal: AbortSignal): Promise<void>;
  /** Checks what must hold for this workload, beside what must hold for any. */
  audit(evidence: Evidence): Violation[];
}
