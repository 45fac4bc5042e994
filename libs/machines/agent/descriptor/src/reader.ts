import { parseSpec, type ParsedSpec } from '@pawl/agent';
import type { Reader } from '@pawl/descriptor';

export const agentReader: Reader<ParsedSpec, 'agent'> = {
  kind: 'agent',
  extension: '.md',
  parse: parseSpec,
  check({ source }, defaults) {
    const parsed = parseSpec(source, defaults);
    return parsed.ok ? { ref: parsed.spec.name, notices: parsed.notices } : parsed.problems;
  },
  describe(source, defaults) {
    const parsed = parseSpec(source, defaults);
    return parsed.ok ? parsed.spec.description : undefined;
  },
  // No version of an agent has to be closed, because the gates of the current version bind all the others.
  humanSteps: () => [],
};
