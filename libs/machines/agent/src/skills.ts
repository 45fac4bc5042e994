import { parseRef } from '@pawl/calls';
import { cut, PawlError, type Capability } from '@pawl/kernel';

/** A skill as a run has it. */
export interface PinnedSkill {
  readonly name: string;
  /** `name@version`. */
  readonly ref: string;
  readonly description?: string;
}

export type FindSkill = (wanted: string) => Omit<PinnedSkill, 'name'> | undefined;

/** Twice what the Agent Skills specification allows. Every request carries the descriptions. */
const DESCRIPTION_CHARS = 2048;

const GUIDANCE =
  'You have the skills below. When one fits the task, load it with the tool pawl__skill before you begin, and follow it.';

/** Throws `AGENT_SPEC_ERROR` for a skill that is not published. */
export function pinSkills(refs: readonly string[], find?: FindSkill): PinnedSkill[] {
  return refs.map((wanted) => {
    const found = find?.(wanted);
    if (!found) {
      throw new PawlError(
        'AGENT_SPEC_ERROR',
        `skills names ${wanted}, which is not published. Publish it with \`pawl publish\`.`,
      );
    }
    const { ref, description } = found;
    return {
      name: nameOf(wanted),
      ref,
      ...(description && { description: cut(description, DESCRIPTION_CHARS) }),
    };
  });
}

/** The system prompt, followed by what each skill is for. Some providers allow a tool's description too little room. */
export function withSkillList(system: string, skills: readonly PinnedSkill[]): string {
  if (skills.length === 0) return system;
  const lines = skills.map(({ name, description }) =>
    description ? `- ${name}: ${description.replaceAll('\n', '\n  ')}` : `- ${name}`,
  );
  return [system, GUIDANCE, lines.join('\n')].filter(Boolean).join('\n\n');
}

export function skillTool(refs: readonly string[]): Capability {
  return {
    name: 'pawl:skill',
    description: "Loads a skill's instructions and the list of its files or, given a file, that file.",
    schema: {
      type: 'object',
      properties: {
        name: { type: 'string', enum: refs.map(nameOf) },
        file: { type: 'string', description: 'A path from the list. Leave it out to load the instructions.' },
      },
      required: ['name'],
    },
  };
}

function nameOf(ref: string): string {
  return parseRef(ref)?.name ?? ref;
}
