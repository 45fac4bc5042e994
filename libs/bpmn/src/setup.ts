import type { Capability } from '@pawl/kernel';
import { toolsFor, type ToolSchemas } from '@pawl/notation';
import type { Process } from './process.ts';

/** Everything that a run of a process fixes when it starts. */
export interface ProcessSetup {
  /** The file that the process is in, as `name@version`. */
  readonly ref: string;
  readonly process: Process;
  readonly tools: ToolSchemas;
}

export function setUpProcess(
  ref: string,
  process: Process,
  capabilities: readonly Capability[],
): { setup: ProcessSetup; warnings: string[] } {
  const definitions = Object.values(process.nodes).flatMap((node) =>
    node.kind === 'service' ? node.definition : [],
  );
  const { tools, warnings } = toolsFor(definitions, capabilities);
  return { setup: { ref, process, tools }, warnings };
}
