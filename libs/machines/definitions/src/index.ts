import type { SpecDefaults } from '@pawl/agent';
import { invalidDefinition, type DefinitionFile } from '@pawl/descriptor';
import { normalizeSource, withPasteTraces } from '@pawl/schema';
import { DEFINITION_KINDS, DESCRIPTORS, type DefinitionKind } from './descriptors.ts';

export { parseProcesses } from '@pawl/bpmn-descriptor';
export { parseCase } from '@pawl/cmmn-descriptor';
export * from './descriptors.ts';
export type { DefinitionFile };

export interface Definition {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The same however the file was saved. */
  readonly source: string;
  /** What its author should know, though it is valid. */
  readonly notices: readonly string[];
}

/** A configured definition, as a process brings it at start-up. */
export interface DeployedFile extends Definition, DefinitionFile {
  /** When the file was last saved, in milliseconds since the epoch. */
  readonly modifiedAt: number;
}

/** Throws `INVALID_DEFINITION`, with one `file:line:column: problem` on each line of the message. */
export async function checkDefinition(
  { file, source }: DefinitionFile,
  defaults: SpecDefaults,
): Promise<Definition> {
  const readers = DEFINITION_KINDS.map((kind) => DESCRIPTORS[kind].reader);
  const reader = readers.find(({ extension }) => file.toLowerCase().endsWith(extension));
  const known = readers.map(({ extension, kind }) => `${extension} (${kind})`).join(', ');
  if (!reader) throw invalidDefinition(file, [{ message: `A definition's name ends in one of ${known}.` }]);
  const checked = await reader.check({ file, source }, defaults);
  if (Array.isArray(checked)) throw invalidDefinition(file, withPasteTraces(source, checked));
  return { kind: reader.kind, ...checked, source: normalizeSource(source) };
}
