import { isBase64, isJsonObject, type FilePart } from '@pawl/kernel';
import { MAX_PROBLEMS, normalizeSource, type Problem } from '@pawl/schema';

/** A skill's other files, by their paths below its folder: text, or a part that holds bytes. */
export type SkillFiles = Readonly<Record<string, string | FilePart>>;

/** In base64, this many bytes still fit in one request. docs/limits.md lists the same figures. */
export const SKILL_LIMITS = { files: 1000, bytes: 10 * 1024 * 1024, pathChars: 255 } as const;

/** The media type of bytes that no model can read. */
export const OPAQUE = 'application/octet-stream';

const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}$/;

export function isSkillFileName(path: string): boolean {
  return /(^|[/\\])skill\.md$/i.test(path);
}

/** What is wrong with files that came from outside. */
export function skillFileProblems(files: SkillFiles): Problem[] {
  if (!isJsonObject(files)) return [{ message: 'files must be an object from path to content.' }];
  const entries = Object.entries(files);
  if (entries.length > SKILL_LIMITS.files) return [tooManyFiles()];

  const paths = new Set<string>();
  const problems = entries.flatMap(([path, content]) => {
    const isRepeated = paths.has(path.normalize());
    paths.add(path.normalize());
    const flaw = isRepeated ? 'is given twice.' : (pathFlaw(path) ?? contentFlaw(content));
    return flaw
      ? [{ message: `The file ${JSON.stringify(path.slice(0, SKILL_LIMITS.pathChars))} ${flaw}` }]
      : [];
  });
  if (problems.length > 0) return problems.slice(0, MAX_PROBLEMS);
  const bytes = entries.reduce((sum, [, content]) => sum + sizeOf(content), 0);
  return bytes > SKILL_LIMITS.bytes ? [tooManyBytes()] : [];
}

/** The same however and wherever they were saved. No files are the same as none given. */
export function normalizeSkillFiles(files: SkillFiles): SkillFiles | undefined {
  const entries = Object.entries(files).map(
    ([path, content]) =>
      [path.normalize(), typeof content === 'string' ? normalizeSource(content) : content] as const,
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function tooManyFiles(): Problem {
  return {
    message: `A skill may have ${SKILL_LIMITS.files} other files, and this one has more. Remove some.`,
  };
}

export function tooManyBytes(): Problem {
  return {
    message: `A skill's other files may hold ${SKILL_LIMITS.bytes} bytes, and these hold more. Remove some.`,
  };
}

function pathFlaw(path: string): string | undefined {
  if (path.length > SKILL_LIMITS.pathChars) return `has a path of over ${SKILL_LIMITS.pathChars} characters.`;
  if (/[\p{Cc}\p{Cs}]/u.test(path)) return 'has a control character in its path.';
  if (/\\|^[a-z]:/i.test(path) || path.split('/').some((name) => ['', '.', '..'].includes(name)))
    return 'needs a path below the skill\'s folder, such as references/forms.md: with "/", and without "." or "..".';
  return path.toLowerCase() === 'skill.md' ? 'is the skill itself. Give it as the source.' : undefined;
}

function contentFlaw(content: unknown): string | undefined {
  if (typeof content === 'string') return undefined;
  if (!isJsonObject(content) || content.type !== 'file')
    return 'must be text, or { type: "file", mediaType, data }.';
  const { mediaType, data } = content;
  if (typeof mediaType !== 'string' || !MEDIA_TYPE.test(mediaType))
    return 'needs a mediaType such as image/png.';
  return typeof data === 'string' && isBase64(data) ? undefined : 'needs its data in base64.';
}

function sizeOf(content: string | FilePart): number {
  return typeof content === 'string' ? Buffer.byteLength(content) : Buffer.byteLength(content.data, 'base64');
}
