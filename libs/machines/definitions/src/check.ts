import type { SpecDefaults } from '@pawl/agent';
import {
  invalidDefinition,
  normalizeSkillFiles,
  skillFileProblems,
  type DefinitionFile,
  type Reader,
  type SkillFiles,
} from '@pawl/descriptor';
import { normalizeSource, withPasteTraces } from '@pawl/schema';
import type { DefinitionKind } from './descriptors.ts';

export interface Definition {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The same however the file was saved. */
  readonly source: string;
  readonly files?: SkillFiles;
  /** Set if agents can load it, but it cannot be started. */
  readonly isOnlySkill?: true;
  /** What its author should know, though it is valid. */
  readonly notices: readonly string[];
}

type AnyReader = Reader<unknown, DefinitionKind>;

/** Whether the name of a file is one that the reader takes. */
export const reads = ({ extension }: AnyReader, file: string): boolean =>
  file.toLowerCase().endsWith(extension);

export async function checkWith(
  reader: AnyReader,
  { file, source, files: given = {} }: DefinitionFile,
  defaults: SpecDefaults,
): Promise<Definition> {
  const checked = await reader.check({ file, source }, defaults);
  if (Array.isArray(checked)) throw invalidDefinition(file, withPasteTraces(source, checked));
  const problems = skillFileProblems(given);
  if (problems.length > 0) throw invalidDefinition(file, problems);
  const files = normalizeSkillFiles(given);
  if (files && !reader.takesFiles)
    throw invalidDefinition(file, [
      { message: `Only a skill has other files, and this is a ${reader.kind}.` },
    ]);
  return { kind: reader.kind, ...checked, source: normalizeSource(source), ...(files && { files }) };
}
