import { setUpCase } from '@pawl/cmmn';
import { PawlError, type CaseInput } from '@pawl/kernel';
import { refuseEarlyAnswers } from '@pawl/model-elements';
import { formatProblem } from '@pawl/schema';
import { notPublished, type Admit } from './catalogue.ts';

export const admitCase: Admit = async ({ input, fork }, catalogue) => {
  const { caseRef: wanted, variables } = input as CaseInput;
  const found = catalogue.find('case', wanted);
  if (!found) throw new PawlError('DEFINITION_NOT_FOUND', notPublished('case', wanted));
  const { ref } = found;
  const parsed = await found.parsed;
  if (parsed.ok) {
    const { setup, warnings } = setUpCase(parsed.model, catalogue.tools.capabilities);
    if (!fork) refuseEarlyAnswers(setup.safeguards.reserved, variables);
    return { ref, setup, warnings };
  }
  throw new PawlError(
    'INVALID_DEFINITION',
    parsed.problems.map((problem) => formatProblem(ref, problem)).join('\n'),
  );
};
