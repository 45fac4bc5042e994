import type { DefinitionFile } from '@pawl/descriptor';
import type { Definition } from './check.ts';

export { parseProcesses } from '@pawl/bpmn-descriptor';
export { parseCase } from '@pawl/cmmn-descriptor';
export { checkDefinition } from './check-any.ts';
export * from './descriptors.ts';
export type { Definition, DefinitionFile };

/** A configured definition, as a process brings it at start-up. */
export interface DeployedFile extends Definition, DefinitionFile {
  /** When the file was last saved, in milliseconds since the epoch. */
  readonly modifiedAt: number;
}
