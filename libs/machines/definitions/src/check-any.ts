import type { SpecDefaults } from '@pawl/agent';
import { invalidDefinition, type DefinitionFile } from '@pawl/descriptor';
import { checkWith, reads, type Definition } from './check.ts';
import { DEFINITION_KINDS, DESCRIPTORS } from './descriptors.ts';

/** Throws `INVALID_DEFINITION`, with one `file:line:column: problem` on each line of the message. */
export async function checkDefinition(
  { file, source, files }: DefinitionFile,
  defaults: SpecDefaults,
): Promise<Definition> {
  const readers = DEFINITION_KINDS.map((kind) => DESCRIPTORS[kind].reader);
  const reader = readers.find((each) => reads(each, file));
  const known = readers.map(({ extension, kind }) => `${extension} (${kind})`).join(', ');
  if (!reader) throw invalidDefinition(file, [{ message: `A definition's name ends in one of ${known}.` }]);
  return checkWith(reader, { file, source, files }, defaults);
}
