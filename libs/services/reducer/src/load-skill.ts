import { parseSkill, type AgentSetup } from '@pawl/agent';
import { OPAQUE } from '@pawl/descriptor';
import { cut, LIMITS, type JsonObject, type Outcome, type Run } from '@pawl/kernel';
import type { BaseCore, ListedFile } from '@pawl/runtime';

/** `pawl:skill`. The run's setup names each skill's version, and a version never changes. */
export async function loadSkill(
  { definitions }: Pick<BaseCore, 'definitions'>,
  run: Run,
  args: JsonObject,
): Promise<Outcome> {
  const { name, file } = args as { name: string; file?: string | null };
  const pinned = (run.state as { setup?: AgentSetup }).setup?.skills?.find((skill) => skill.name === name);
  const version = pinned && (await definitions.at()).resolve('agent', pinned.ref);
  const skill = version && parseSkill(version.source);
  if (!version || !skill) return refusal(`This agent has no skill named ${JSON.stringify(name)}.`);

  const files = await definitions.files.list(version.manifest);
  // Instructions link to their files as `./forms.md`.
  const path = (file ?? '').normalize().replace(/^\.\//, '');
  if (['', 'skill.md'].includes(path.toLowerCase())) return { ok: true, value: skill.body + listOf(files) };

  const found = files.find((each) => each.path === path);
  if (!found) {
    const paths = files.map((each) => each.path).join(', ');
    const others = paths ? `Its files are: ${paths}` : 'It has no other files.';
    return refusal(`The skill ${name} has no file ${JSON.stringify(path.slice(0, 300))}. ${others}`);
  }
  if (found.mediaType === OPAQUE)
    return refusal(`${path} is neither UTF-8 text, an image nor a PDF, so it cannot be shown.`);
  const content = await definitions.files.read(found);
  return { ok: true, value: typeof content === 'string' ? content : [content] };
}

function listOf(files: readonly ListedFile[]): string {
  if (files.length === 0) return '';
  const lines = files.map(({ path, bytes }) => `- ${path} (${bytes} bytes)`);
  return `\n\n---\nThis skill's files, which you can load by giving one as "file":\n${lines.join('\n')}`;
}

function refusal(message: string): Outcome {
  return { ok: false, error: { code: 'TOOL_INVALID_ARGUMENTS', message: cut(message, LIMITS.errorChars) } };
}
