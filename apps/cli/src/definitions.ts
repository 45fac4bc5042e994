import type { Config } from '@pawl/config';
import { PawlError, PROVIDERS } from '@pawl/kernel';
import type { CheckedFile, PossibleDefaults, ProjectPaths } from '@pawl/project';

/** A server fills in its own defaults, which cannot be seen from here, so it judges what a spec leaves out. */
export function defaultsAtTarget({ url, defaults }: Config): PossibleDefaults {
  const servers = PROVIDERS.map((provider) => ({ provider, model: 'any', maxIterations: 1 }));
  return url === undefined ? [defaults] : [defaults, ...servers];
}

/** Reads and checks paths from the command line, where finding nothing is a mistake too. */
export async function loadNamed(
  paths: readonly string[],
  defaults: PossibleDefaults,
  project: ProjectPaths,
): Promise<CheckedFile[]> {
  const { loadDefinitions } = await import('@pawl/project');
  const definitions = await loadDefinitions(paths, defaults, project);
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
  const [file, another] = await loadNamed([path], defaultsAtTarget(config), config);
  if (another) throw new PawlError('INVALID_INPUT', `${path} holds several definitions. Name one file.`);
  return file;
}
