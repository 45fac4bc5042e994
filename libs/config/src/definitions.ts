import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt, readStart, readTextFile, readXmlFile } from './text-file.ts';

const CODE = 'INVALID_DEFINITION';
const SKILL = /^skill\.md$/i;
const README = /^readme(\.[\w-]+)?\.md$/i;
const XML = /\.(bpmn|cmmn)$/i;
/** Also behind a byte order mark, an invisible character or a code fence. */
const OPENS_WITH_FRONTMATTER = /^[\x80-\xFF\s]*(```\w*\s+)?---[ \t\xC2\xA0]*[\r\n]/;
/** Also with curly quotes and no-break spaces. An exported journal holds a graph too. */
const HAS_NODES =
  /^(?!\W*format\W+pawl-journal).*["\x9C\x9E]nodes("|\xE2\x80[\x9C\x9D])[\s\xC2]*:[\s\xC2]*\{/s;

/** Which files of a folder are definitions, by their names and then by their first bytes. */
const FORMS = [
  { name: /\.md$/i, bytes: 1024, content: OPENS_WITH_FRONTMATTER },
  { name: /(?<!\.schema)\.json$/i, bytes: 8192, content: HAS_NODES },
  { name: XML, bytes: 1, content: /^/ },
];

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
      const read = XML.test(file) ? readXmlFile : readTextFile;
      if (!definitions.has(real)) definitions.set(real, { file, source: await read(CODE, file) });
    }
  }
  return [...definitions.values()];
}

/** Below a SKILL.md, other files are that skill's references. */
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
    const form = inSkill || README.test(name) ? undefined : FORMS.find((each) => each.name.test(name));
    const candidate = SKILL.test(name) || form !== undefined;
    // A broken link matters only where it could have been a definition.
    const stats = await (candidate ? attempt(CODE, path, stat(path)) : stat(path).catch(() => undefined));
    if (stats?.isDirectory()) yield* definitionsIn(path, inSkill, visited);
    else if (candidate && stats?.isFile() && (SKILL.test(name) || (form && (await fits(path, form)))))
      yield path;
  }
}

/** As bytes, in UTF-16 too: a definition in the wrong encoding is to be refused, never passed over. */
async function fits(file: string, { bytes, content }: (typeof FORMS)[number]): Promise<boolean> {
  return content.test((await readStart(CODE, file, bytes)).toString('latin1').replaceAll('\0', ''));
}
