import { stat } from 'node:fs/promises';
import type { SpecDefaults } from '@pawl/agent';
import type { Config } from '@pawl/config';
import type { Definition, DeployedFile } from '@pawl/definitions';
import { checkLazily } from '@pawl/definitions/check-lazily';
import { PawlError } from '@pawl/kernel';
import { readDefinitionFiles, type FoundFile, type ProjectPaths } from './definition-files.ts';

export type CheckedFile = Definition & FoundFile;

/** The defaults that may be in force. A file is valid if it is so with any of them. */
export type PossibleDefaults = readonly [SpecDefaults, ...SpecDefaults[]];

/** Reads and checks definitions. Throws `INVALID_DEFINITION`, with the problems of all the files. */
export async function loadDefinitions(
  paths: readonly string[],
  defaults: PossibleDefaults,
  project?: ProjectPaths,
): Promise<CheckedFile[]> {
  const { valid, problems } = await checkFiles(await readDefinitionFiles(paths, project), defaults);
  if (problems.length > 0) throw new PawlError('INVALID_DEFINITION', problems.join('\n'));
  return valid;
}

/** The configured definitions, for a process that starts. Throws `INVALID_DEFINITION`. */
export async function loadDeployment(
  config: Pick<Config, 'definitions' | 'defaults'> & ProjectPaths,
): Promise<DeployedFile[]> {
  const files = await loadDefinitions(config.definitions, [config.defaults], config);
  return Promise.all(
    files.map(async (each) => ({
      ...each,
      modifiedAt: Math.max((await stat(each.file)).mtimeMs, each.folder?.modifiedAt ?? 0),
    })),
  );
}

/** Of two files that define the same ref, neither is valid. */
export async function checkFiles(
  files: readonly FoundFile[],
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
  file: FoundFile,
  [defaults, next, ...rest]: PossibleDefaults,
): Promise<CheckedFile | PawlError> {
  try {
    return { ...(await checkLazily(file, defaults)), file: file.file, folder: file.folder };
  } catch (error) {
    if (!(error instanceof PawlError)) throw error;
    return next ? check(file, [next, ...rest]) : error;
  }
}
