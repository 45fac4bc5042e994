import { setUpCase } from '@pawl/cmmn';
import { PawlError } from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';
import { notPublished, type Admit } from './catalogue.ts';

export const admitCase: Admit = async ({ input }, catalogue) => {
  const wanted = input.caseRef as string;
  const found = catalogue.find('case', wanted);
  if (!found) throw new PawlError('DEFINITION_NOT_FOUND', notPublished('case', wanted));
  const { ref } = found;
  const parsed = await found.parsed;
  if (parsed.ok) return { ref, ...setUpCase(parsed.model, catalogue.tools.capabilities) };
  throw new PawlError(
    'INVALID_DEFINITION',
    parsed.problems.map((problem) => formatProblem(ref, problem)).join('\n'),
  );
};
