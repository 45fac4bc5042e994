import type { SpecDefaults } from '@pawl/agent';
import { readDefinitions, type Config } from '@pawl/config';
import { checkDefinition, type Definition, type DefinitionFile } from '@pawl/definition';
import { PawlError, PROVIDERS } from '@pawl/kernel';

export type CheckedFile = Definition & DefinitionFile;

/** The defaults that may be in force. A file is valid if it is so with any of them. */
type PossibleDefaults = readonly [SpecDefaults, ...SpecDefaults[]];

/** A server fills in its own defaults, which cannot be seen from here, so it judges what a spec leaves out. */
export function defaultsAtTarget({ url, defaults }: Config): PossibleDefaults {
  const servers = PROVIDERS.map((provider) => ({ provider, model: 'any', maxIterations: 1 }));
  return url === undefined ? [defaults] : [defaults, ...servers];
}

/** Reads and checks definitions. Throws `INVALID_DEFINITION`, with the problems of all the files. */
export async function loadDefinitions(
  paths: readonly string[],
  defaults: PossibleDefaults,
): Promise<CheckedFile[]> {
  const { valid, problems } = await checkFiles(await readDefinitions(paths), defaults);
  if (problems.length > 0) throw new PawlError('INVALID_DEFINITION', problems.join('\n'));
  return valid;
}

/** The same for paths on the command line, where finding nothing is a mistake too. */
export async function loadNamed(
  paths: readonly string[],
  defaults: PossibleDefaults,
): Promise<CheckedFile[]> {
  const definitions = await loadDefinitions(paths, defaults);
  if (definitions.length > 0) return definitions;
  throw new PawlError(
    'INVALID_DEFINITION',
    paths.length === 0
      ? 'There are no definitions. Name a file or a folder, or list some under "definitions" in pawl.yaml.'
      : `There is no SKILL.md, other .md file with frontmatter, or workflow in ${paths.join(' or ')}.`,
  );
}

/** Tells a path on the command line from a ref or a run's id, which have no dot and no slash. */
export function isPath(argument: string): boolean {
  return /[./\\]/.test(argument);
}

export async function onlyDefinition(path: string, config: Config): Promise<CheckedFile | undefined> {
  const [file, another] = await loadNamed([path], defaultsAtTarget(config));
  if (another) throw new PawlError('INVALID_INPUT', `${path} holds several definitions. Name one file.`);
  return file;
}

/** Of two files that define the same ref, neither is valid. */
export async function checkFiles(
  files: readonly DefinitionFile[],
  defaults: PossibleDefaults,
): Promise<{ valid: CheckedFile[]; problems: string[] }> {
  const problems: string[] = [];
  const firsts = new Map<string, CheckedFile>();
  const contested = new Set<CheckedFile>();
  for (const file of files) {
    const checked = await check(file, defaults);
    if (checked instanceof PawlError) {
      problems.push(checked.message);
      continue;
    }
    const key = `${checked.kind}:${checked.ref}`;
    const first = firsts.get(key);
    if (first) {
      contested.add(first);
      problems.push(`${file.file}: "${checked.ref}" is also defined in ${first.file}. Rename one of them.`);
    } else firsts.set(key, checked);
  }
  return { valid: [...firsts.values()].filter((checked) => !contested.has(checked)), problems };
}

async function check(
  file: DefinitionFile,
  [defaults, next, ...rest]: PossibleDefaults,
): Promise<CheckedFile | PawlError> {
  try {
    return { ...(await checkDefinition(file, defaults)), file: file.file };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return next ? check(file, [next, ...rest]) : error;
  }
}
