import type { SpecDefaults } from '@pawl/agent';
import { invalidDefinition, type DefinitionFile, type Reader } from '@pawl/descriptor';
import { normalizeSource, withPasteTraces } from '@pawl/schema';
import type { DefinitionKind } from './descriptors.ts';

export interface Definition {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The same however the file was saved. */
  readonly source: string;
  /** What its author should know, though it is valid. */
  readonly notices: readonly string[];
}

type AnyReader = Reader<unknown, DefinitionKind>;

/** Whether the name of a file is one that the reader takes. */
export const reads = ({ extension }: AnyReader, file: string): boolean =>
  file.toLowerCase().endsWith(extension);

export async function checkWith(
  reader: AnyReader,
  { file, source }: DefinitionFile,
  defaults: SpecDefaults,
): Promise<Definition> {
  const checked = await reader.check({ file, source }, defaults);
  if (Array.isArray(checked)) throw invalidDefinition(file, withPasteTraces(source, checked));
  return { kind: reader.kind, ...checked, source: normalizeSource(source) };
}
