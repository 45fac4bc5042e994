import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parseSkill } from '@pawl/agent';
import { readDefinitions, type Config } from '@pawl/config';
import { isSkillFileName, type DefinitionFile } from '@pawl/descriptor';
import { publishablePath, readSkillFolder } from './skill-folder.ts';

/** A definition that was read from disk. */
export interface FoundFile extends DefinitionFile {
  /** What was found beside a skill. `path` is where its other files were read from, if they were. */
  readonly folder?: {
    readonly path?: string;
    readonly notices: readonly string[];
    readonly modifiedAt: number;
  };
}

/** Where a project keeps what is its own. */
export type ProjectPaths = Partial<Pick<Config, 'file' | 'definitions' | 'connectors' | 'dataDir' | 'kb'>>;

/** Reads the definitions at these paths, each skill with its other files. Throws `INVALID_DEFINITION`. */
export async function readDefinitionFiles(
  paths: readonly string[],
  project: ProjectPaths = {},
): Promise<FoundFile[]> {
  const named = new Set(paths.map((path) => resolve(path)));
  const found: FoundFile[] = [];
  for (const each of await readDefinitions(paths))
    found.push(await withFolder(each, named.has(resolve(each.file)), project));

  const samples = new Set(
    found.flatMap(({ file, files = {} }) => Object.keys(files).map((path) => resolve(dirname(file), path))),
  );
  return found.filter(({ file }) => named.has(resolve(file)) || !samples.has(resolve(file)));
}

async function withFolder(
  found: DefinitionFile,
  isNamed: boolean,
  project: ProjectPaths,
): Promise<FoundFile> {
  const { file, source } = found;
  const skill = isSkillFileName(file) ? parseSkill(source) : undefined;
  if (!skill || skill.isAgentSpec) return found;
  const path = resolve(dirname(file));
  if (isProjectFolder(path, project))
    return alone(
      found,
      path,
      'they belong to the project. To publish them, give the skill a folder of its own',
    );
  // A file that is named by itself may lie anywhere, such as among someone's downloads.
  if (isNamed && basename(path) !== skill.name)
    return alone(found, path, `the folder is not named ${skill.name}. To publish them, name the folder`);

  const { files, ...folder } = await readSkillFolder(file, await contentRoot(file));
  return { file, source, files, folder: { path, ...folder } };
}

async function alone(found: DefinitionFile, folder: string, reason: string): Promise<FoundFile> {
  const names = await readdir(folder).catch(() => []);
  if (names.every((name) => isSkillFileName(name) || name.startsWith('.'))) return found;
  return {
    ...found,
    folder: { notices: [`The files beside it are left out, because ${reason}.`], modifiedAt: 0 },
  };
}

/** Whether the folder holds something of the project's, which makes its SKILL.md an agent among other things. */
function isProjectFolder(
  folder: string,
  { file, definitions = [], connectors = [], dataDir, kb }: ProjectPaths,
): boolean {
  const others = definitions.filter((path) => !isSkillFileName(path));
  return (
    existsSync(join(folder, 'pawl.yaml')) ||
    [file, dataDir, kb?.dir, process.env.PAWL_SECRETS_DIR, ...connectors, ...others].some(
      (path) => path && publishablePath(folder, path),
    )
  );
}

/** In a mounted Kubernetes ConfigMap, each name is a link into a folder such as `..2030_01_31`. */
async function contentRoot(skillFile: string): Promise<string> {
  const [folder, real] = await Promise.all([realpath(dirname(skillFile)), realpath(skillFile)]);
  return /^\.\.\w/.test(relative(folder, real)) ? dirname(real) : folder;
}
