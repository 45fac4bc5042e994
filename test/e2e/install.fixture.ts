import { cp, mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { ROOT } from './cli/project.fixture.ts';

/** Installs the built package as a copy, so that it finds no packages but its dependencies and these peers. */
export async function install(dir, ...peers) {
  const modules = join(dir, 'node_modules');
  for (const part of ['package.json', 'dist/lib', 'dist/cli'])
    await cp(join(ROOT, part), join(modules, 'pawl', part), { recursive: true });
  for (const name of [...Object.keys(manifest.dependencies), ...peers]) {
    await mkdir(dirname(join(modules, name)), { recursive: true });
    await symlink(join(ROOT, 'node_modules', name), join(modules, name));
  }
}
