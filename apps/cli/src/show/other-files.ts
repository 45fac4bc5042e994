import type { DefinitionFile } from '@pawl/definitions';

/** The end of a line about a definition, which says how many files go with it. */
export function withOtherFiles({ files = {} }: DefinitionFile): string {
  const { length } = Object.keys(files);
  return length === 0 ? '' : `, with ${length} other ${length === 1 ? 'file' : 'files'}`;
}
