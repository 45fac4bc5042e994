import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { PawlError } from '@pawl/kernel';
import { withFolders } from './mcp.ts';
import { withAbsoluteDocuments } from './openapi.ts';
import { readSettings, type Settings } from './settings.ts';
import { readVariables, type Env, type Variables } from './variables.ts';

const MISNAMED = ['pawl.yml', 'pawl.yaml.txt', 'pawl.YAML', 'Pawl.yaml', 'PAWL.yaml', 'PAWL.YAML'];

/** The file and the environment together. Every path is absolute. */
export interface Config extends Variables, Settings {}

/** Throws a `PawlError` with the code `INVALID_CONFIG`. */
export async function loadConfig(env: Env, cwd: string): Promise<Config> {
  const variables = readVariables(env, cwd);
  const file = variables.file ?? defaultFile(cwd);
  const settings = await readSettings(file);
  const absolute = (path: string): string => resolve(file === undefined ? cwd : dirname(file), path);
  return {
    ...variables,
    ...settings,
    file,
    definitions: settings.definitions.map(absolute),
    connectors: settings.connectors.map(absolute),
    openapi: settings.openapi && withAbsoluteDocuments(settings.openapi, absolute),
    kb: settings.kb && { dir: absolute(settings.kb.dir) },
    mcp: settings.mcp && withFolders(settings.mcp, absolute),
  };
}

function defaultFile(cwd: string): string | undefined {
  const file = resolve(cwd, 'pawl.yaml');
  if (existsSync(file)) return file;
  const found = MISNAMED.find((name) => existsSync(resolve(cwd, name)));
  if (found === undefined) return undefined;
  throw new PawlError(
    'INVALID_CONFIG',
    `Pawl reads pawl.yaml, and found ${found}. Rename it, or name it in PAWL_CONFIG.`,
  );
}
