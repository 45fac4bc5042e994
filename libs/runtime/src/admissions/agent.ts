import { setUpAgent } from '@pawl/agent';
import { grantOf, PawlError } from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';
import { notPublished, type Admit } from './catalogue.ts';

export const admitAgent: Admit = (start, catalogue) => {
  const { type, input, context = {} } = start;
  const wanted = input.agentRef as string;
  const found = catalogue.find('agent', wanted);
  if (!found) throw specError(notPublished('agent', wanted));
  const { ref, parsed } = found;
  if (!parsed.ok) throw specError(parsed.problems.map((problem) => formatProblem(ref, problem)).join('\n'));

  const subAgents = new Map<string, string | undefined>();
  for (const name of parsed.spec.subAgents) {
    const subAgent = catalogue.find('agent', name)?.parsed;
    if (subAgent) subAgents.set(name, subAgent.ok ? subAgent.spec.description : undefined);
  }
  const { capabilities } = catalogue.tools;
  try {
    const grant = grantOf(start);
    return {
      ref,
      ...setUpAgent(type, parsed.spec, { inputs: input, context, capabilities, subAgents, ref, grant }),
    };
  } catch (error) {
    throw error instanceof PawlError ? specError(`${ref}: ${error.message}`) : error;
  }
};

function specError(message: string): PawlError {
  return new PawlError('AGENT_SPEC_ERROR', message);
}
