import { REF } from '@pawl/calls';
import { readDocument } from './document.ts';
import { frontmatterNotices } from './notices.ts';

/** A SKILL.md as an agent loads it. Nothing in it is evaluated. */
export interface Skill {
  readonly name: string;
  readonly description?: string;
  readonly body: string;
  /** Whether the file has an agent's fields, and so is valid only if it can run. */
  readonly isAgentSpec: boolean;
  readonly notices: readonly string[];
}

/** Reads a skill, or an agent's spec as one. It needs no model. Gives nothing for a file without a usable name. */
export function parseSkill(text: string): Skill | undefined {
  const document = readDocument(text);
  if ('message' in document) return undefined;
  const { name, description, instruction } = document.written;
  if (typeof name !== 'string' || !REF.test(name)) return undefined;
  return {
    name,
    description: typeof description === 'string' ? description.trim() : undefined,
    body: document.body.trim() || (typeof instruction === 'string' ? instruction.trim() : ''),
    isAgentSpec: !document.isSkill,
    notices: [...frontmatterNotices(document)],
  };
}
