import { normalizeSource, parseSpec, type SpecDefaults } from '@pawl/agent';
import { PawlError } from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';

export const DEFINITION_KINDS = ['agent'] as const;
export type DefinitionKind = (typeof DEFINITION_KINDS)[number];

export interface DefinitionFile {
  /** Its name tells the definition's kind. */
  readonly file: string;
  readonly source: string;
}

export interface Definition {
  readonly kind: DefinitionKind;
  readonly ref: string;
  /** The same however the file was saved. */
  readonly source: string;
  /** What its author should know, though it is valid. */
  readonly notices: readonly string[];
}

/** Throws `INVALID_DEFINITION`, with one `file:line:column: problem` on each line of the message. */
export function checkDefinition({ file, source }: DefinitionFile, defaults: SpecDefaults): Definition {
  if (!/\.md$/i.test(file)) {
    throw new PawlError('INVALID_DEFINITION', `${file}: expected an agent spec, whose name ends in .md.`);
  }
  const parsed = parseSpec(source, defaults);
  if (!parsed.ok) {
    throw new PawlError(
      'INVALID_DEFINITION',
      parsed.problems.map((problem) => formatProblem(file, problem)).join('\n'),
    );
  }
  return { kind: 'agent', ref: parsed.spec.name, source: normalizeSource(source), notices: parsed.notices };
}
