import { setUpProcess } from '@pawl/bpmn';
import { PawlError, type ProcessInput } from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';
import { notPublished, type Admit } from './catalogue.ts';

export const admitProcess: Admit = async (start, catalogue) => {
  const { processRef, processId } = start.input as ProcessInput;
  const found = catalogue.find('process', processRef);
  if (!found) throw new PawlError('DEFINITION_NOT_FOUND', notPublished('process', processRef));
  const { ref } = found;
  const parsed = await found.parsed;
  if (!parsed.ok) {
    throw new PawlError(
      'INVALID_DEFINITION',
      parsed.problems.map((problem) => formatProblem(ref, problem)).join('\n'),
    );
  }
  const process = parsed.processes.find(({ id }) => id === (processId ?? parsed.ref));
  if (process) return { ref, ...setUpProcess(ref, process, catalogue.tools.capabilities) };
  const known = parsed.processes.map(({ id }) => id).join(', ');
  throw new PawlError(
    'DEFINITION_NOT_FOUND',
    `${ref} has no process ${JSON.stringify(processId)}. It has: ${known}.`,
  );
};
