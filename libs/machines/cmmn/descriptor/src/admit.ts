import { setUpCase } from '@pawl/cmmn';
import { invalidDefinition, requireDefinition, type Admit } from '@pawl/descriptor';
import type { CaseInput } from '@pawl/kernel';
import { refuseEarlyAnswers } from '@pawl/model-elements';
import { caseReader } from './reader.ts';

export const admitCase: Admit = async ({ input, fork }, catalogue) => {
  const { caseRef, variables } = input as CaseInput;
  const found = requireDefinition(catalogue, caseReader, caseRef);
  const parsed = await found.parsed;
  if (!parsed.ok) throw invalidDefinition(found.ref, parsed.problems);
  const { setup, warnings } = setUpCase(parsed.model, catalogue.tools.capabilities);
  if (!fork) refuseEarlyAnswers(setup.safeguards.reserved, variables);
  return { ref: found.ref, setup, warnings };
};
