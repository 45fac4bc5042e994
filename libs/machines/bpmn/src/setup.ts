import type { Capability } from '@pawl/kernel';
import { toolsFor, type ToolSchemas } from '@pawl/model-elements';
import type { Process } from './process.ts';
import { safeguardsOf, type Safeguards } from './safeguards.ts';

/** Everything that a run of a process fixes when it starts. */
export interface ProcessSetup {
  /** The file that the process is in, as `name@version`. */
  readonly ref: string;
  readonly process: Process;
  readonly tools: ToolSchemas;
  /** Absent in a run that began on 0.1.0, which ends and replays under the rules that it began with. */
  readonly safeguards?: Safeguards;
  /**
   * For each call activity, the variables with a loop's collection that the called process never names. Absent in a
   * run that began on 0.1.0, whose instances are handed the collection like any other variable.
   */
  readonly unusedByCall?: Readonly<Record<string, readonly string[]>>;
}

export function setUpProcess(
  ref: string,
  process: Process,
  capabilities: readonly Capability[],
  unusedByCall: ProcessSetup['unusedByCall'] = {},
): { setup: Required<ProcessSetup>; warnings: string[] } {
  const definitions = Object.values(process.nodes).flatMap((node) =>
    node.kind === 'service' ? node.definition : [],
  );
  const { tools, warnings } = toolsFor(definitions, capabilities);
  return { setup: { ref, process, tools, safeguards: safeguardsOf(process), unusedByCall }, warnings };
}
