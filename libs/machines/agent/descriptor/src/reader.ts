import { parseSkill, parseSpec, type ParsedSpec, type Skill } from '@pawl/agent';
import { isSkillFileName, type Reader } from '@pawl/descriptor';
import type { Problem } from '@pawl/schema';

export const agentReader: Reader<ParsedSpec, 'agent'> = {
  kind: 'agent',
  extension: '.md',
  parse: parseSpec,
  takesFiles: true,
  check({ file, source }, defaults) {
    const parsed = parseSpec(source, defaults);
    if (parsed.ok) return { ref: parsed.spec.name, notices: parsed.notices };
    const skill = isSkillFileName(file) ? parseSkill(source) : undefined;
    if (!skill || skill.isAgentSpec) return parsed.problems;
    return { ref: skill.name, notices: [...skill.notices, onlyASkill(parsed.problems)], isOnlySkill: true };
  },
  isOnlySkill: (source, defaults) =>
    !parseSpec(source, defaults).ok && parseSkill(source)?.isAgentSpec === false,
  describe(source, defaults) {
    const parsed = parseSpec(source, defaults);
    return parsed.ok ? parsed.spec.description : undefined;
  },
  // No version of an agent has to be closed, because the gates of the current version bind all the others.
  humanSteps: () => [],
};

/** Reads the same definitions, for an agent that lists them in `skills`. */
export const skillReader: Reader<Pick<Skill, 'description'> | undefined, 'agent'> = {
  ...agentReader,
  parse(source) {
    const skill = parseSkill(source);
    return skill && { description: skill.description };
  },
};

/** Its author may have meant an agent, and is told what an agent's author would be. */
function onlyASkill([first]: readonly Problem[]): string {
  const place = first?.line === undefined ? '' : ` Line ${first.line}:`;
  return `Agents can load this as a skill, but it cannot run by itself.${place} ${first?.message ?? ''}`;
}
