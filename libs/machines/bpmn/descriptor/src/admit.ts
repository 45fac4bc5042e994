import { setUpProcess } from '@pawl/bpmn';
import { invalidDefinition, requireDefinition, type Admit } from '@pawl/descriptor';
import { grantOf, PawlError, type ProcessInput } from '@pawl/kernel';
import { refuseEarlyAnswers } from '@pawl/model-elements';
import { processReader } from './reader.ts';
import { findUnusedCollections } from './unused-collections.ts';

export const admitProcess: Admit = async (start, catalogue) => {
  const { processRef, processId, variables } = start.input as ProcessInput;
  const found = requireDefinition(catalogue, processReader, processRef);
  const { ref } = found;
  const parsed = await found.parsed;
  if (!parsed.ok) throw invalidDefinition(ref, parsed.problems);
  const process = parsed.processes.find(({ id }) => id === (processId ?? parsed.ref));
  const roots = parsed.roots.join(', ');
  if (!process) {
    throw new PawlError(
      'DEFINITION_NOT_FOUND',
      `${ref} has no process ${JSON.stringify(processId)}. It has: ${roots}.`,
    );
  }
  if (!parsed.roots.includes(process.id) && !grantOf(start)) {
    throw new PawlError(
      'INVALID_INPUT',
      `${process.id} runs only when another process of ${ref} calls it. You can start: ${roots}.`,
    );
  }
  const unused = await findUnusedCollections({ process, file: parsed.processes }, catalogue);
  const { setup, warnings } = setUpProcess(ref, process, catalogue.tools.capabilities, unused);
  if (!start.fork) refuseEarlyAnswers(setup.safeguards.reserved, variables);
  return { ref, setup, warnings };
};
