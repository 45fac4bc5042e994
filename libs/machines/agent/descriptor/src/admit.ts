import { checkGates, setUpAgent, type AgentSpec } from '@pawl/agent';
import { notPublished, type Admit, type Catalogue } from '@pawl/descriptor';
import { grantOf, PawlError } from '@pawl/kernel';
import { formatProblem } from '@pawl/schema';
import { agentReader, skillReader } from './reader.ts';
import { assertToolsRegistered } from './registered-tools.ts';

interface Version {
  readonly ref: string;
  readonly spec: AgentSpec;
  readonly staged: boolean;
}

export const admitAgent: Admit = (start, catalogue) => {
  const { type, input, context = {} } = start;
  const wanted = input.agentRef as string;
  const found = findVersion(catalogue, wanted);
  if (!found) throw specError(notPublished('agent', wanted));
  const { ref, spec } = found;
  // The current version binds every other that was published. A draft is tried as its author wrote it.
  const latest = wanted.includes('@') && !found.staged ? findVersion(catalogue, spec.name) : undefined;
  const current = latest?.ref === ref ? undefined : latest;

  if (type === 'agent:run') assertToolsRegistered(spec.allowedToolNamespaces, catalogue);
  const { capabilities } = catalogue.tools;
  const isPublished = (name: string): boolean => catalogue.find(agentReader, name) !== undefined;
  for (const version of type === 'agent:run' ? [found, current] : []) {
    if (version) blaming(version, () => checkGates(version.spec, { capabilities, isPublished }));
  }

  const subAgents = new Map<string, string | undefined>();
  for (const name of spec.subAgents) {
    const subAgent = catalogue.find(agentReader, name)?.parsed;
    if (subAgent) subAgents.set(name, subAgent.ok ? subAgent.spec.description : undefined);
  }
  const scope = {
    inputs: input,
    context,
    capabilities,
    subAgents,
    findSkill: (name: string) => {
      const skill = catalogue.find(skillReader, name);
      return skill && { ref: skill.ref, description: skill.parsed?.description };
    },
    ref,
    grant: grantOf(start),
    current: current?.spec,
  };
  return { ref, ...blaming(found, () => setUpAgent(type, spec, scope)) };
};

/** Throws `AGENT_SPEC_ERROR` for a version that is not valid under the present configuration. */
function findVersion(catalogue: Catalogue, wanted: string): Version | undefined {
  const found = catalogue.find(agentReader, wanted);
  if (!found) return undefined;
  const { ref, parsed, staged } = found;
  if (parsed.ok) return { ref, spec: parsed.spec, staged };
  throw specError(parsed.problems.map((problem) => formatProblem(ref, problem)).join('\n'));
}

/** Reports a `PawlError` as a fault of this version's spec. */
function blaming<T>({ ref }: Version, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof PawlError ? specError(`${ref}: ${error.message}`) : error;
  }
}

function specError(message: string): PawlError {
  return new PawlError('AGENT_SPEC_ERROR', message);
}
