import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt, readStart, readTextFile } from './text-file.ts';

const CODE = 'INVALID_DEFINITION';
const SKILL = /^skill\.md$/i;
const MARKDOWN = /\.md$/i;
const README = /^readme(\.[\w-]+)?\.md$/i;
/** As bytes, in UTF-16 too: a spec in the wrong encoding is to be refused, never passed over. */
const OPENS_WITH_FRONTMATTER = /^[\xEF\xBB\xBF\xFE\xFF\0\s]*-\0?-\0?-[\0 \t]*[\r\n]/;

/**
 * Reads the named files, and the definitions in the named folders: each once, in a stable order.
 * Throws a `PawlError` with the code `INVALID_DEFINITION`.
 */
export async function readDefinitions(paths: readonly string[]): Promise<{ file: string; source: string }[]> {
  const definitions = new Map<string, { file: string; source: string }>();
  for (const path of paths) {
    const isFolder = (await attempt(CODE, path, stat(path))).isDirectory();
    for await (const file of isFolder ? definitionsIn(path, false, new Set()) : [path]) {
      const real = await attempt(CODE, file, realpath(file));
      if (!definitions.has(real)) definitions.set(real, { file, source: await readTextFile(CODE, file) });
    }
  }
  return [...definitions.values()];
}

/** Below a SKILL.md, other Markdown files are that skill's references. */
async function* definitionsIn(
  folder: string,
  belowSkill: boolean,
  visited: Set<string>,
): AsyncGenerator<string> {
  const real = await attempt(CODE, folder, realpath(folder));
  if (visited.has(real)) return;
  visited.add(real);

  // Dot names include the `..data` folders behind a Kubernetes ConfigMap's links.
  const names = (await attempt(CODE, folder, readdir(folder)))
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .sort();
  const inSkill = belowSkill || names.some((name) => SKILL.test(name));

  for (const name of names) {
    const path = join(folder, name);
    const candidate = SKILL.test(name) || (!inSkill && MARKDOWN.test(name) && !README.test(name));
    // A broken link matters only where it could have been a definition.
    const stats = await (candidate ? attempt(CODE, path, stat(path)) : stat(path).catch(() => undefined));
    if (stats?.isDirectory()) yield* definitionsIn(path, inSkill, visited);
    else if (candidate && stats?.isFile() && (SKILL.test(name) || (await opensWithFrontmatter(path))))
      yield path;
  }
}

async function opensWithFrontmatter(file: string): Promise<boolean> {
  return OPENS_WITH_FRONTMATTER.test((await readStart(CODE, file, 1024)).toString('latin1'));
}
