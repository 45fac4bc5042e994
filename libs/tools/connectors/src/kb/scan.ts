import type { Dirent } from 'node:fs';
import { lstat, readdir, realpath, stat } from 'node:fs/promises';
import { basename, extname, join, sep } from 'node:path';

const EXTENSIONS = ['.md', '.markdown', '.mdx', '.txt', '.text', '.rst', '.adoc', '.csv', '.tsv'];

/** The files and folders that one scan looks at. */
const MOST_ENTRIES = 100_000;

/** Errors of an entry that was just removed, or of a link that leads nowhere. */
const GONE = ['ENOENT', 'ENOTDIR', 'ELOOP'];

export interface DocumentFile {
  readonly realPath: string;
  readonly bytes: number;
  /** Changes whenever the content does. */
  readonly stamp: string;
}

/** What is in a folder, by paths relative to it, with `/` between their parts. */
export interface Scan {
  readonly files: Map<string, DocumentFile>;
  /** Why an entry could not be looked at. */
  readonly skipped: Map<string, string>;
}

/**
 * Lists documents without reading them. Links count only while they stay inside the folder.
 * With `onlyPath`, it visits nothing but the entries on the way to that path.
 */
export async function scan(dir: string, onlyPath?: string, mostEntries = MOST_ENTRIES): Promise<Scan> {
  const root = await realpath(dir);
  const found: Scan = { files: new Map(), skipped: new Map() };
  let room = mostEntries;

  async function visitFolder(prefix: string, folder: string, above: readonly string[]): Promise<void> {
    const onlyName = onlyPath?.split('/')[above.length];
    if (onlyPath !== undefined && onlyName === undefined) return;
    const entries = await (onlyName === undefined ? listEntries(folder) : entriesNamed(folder, onlyName));
    const visible = entries.filter(({ name }) => !name.startsWith('.') && name !== 'node_modules');
    const taken = visible.slice(0, room);
    room -= taken.length;
    if (taken.length < visible.length) {
      const problem = `${visible.length - taken.length} of its entries are past the ${mostEntries} that are searched`;
      found.skipped.set(prefix || './', problem);
    }
    const visits = taken.map(async (entry) => {
      const path = prefix + entry.name.normalize();
      const location = join(folder, entry.name);
      try {
        await visit(path, entry.isSymbolicLink() ? await realpath(location) : location, [...above, folder]);
      } catch (error) {
        if (!GONE.includes(codeOf(error))) found.skipped.set(path, `it cannot be opened (${codeOf(error)})`);
      }
    });
    await Promise.all(visits);
  }

  async function visit(path: string, realPath: string, above: readonly string[]): Promise<void> {
    if (!realPath.startsWith(join(root, sep)) || above.includes(realPath)) return;
    const stats = await stat(realPath);
    if (stats.isDirectory()) await visitFolder(`${path}/`, realPath, above);
    else if (stats.isFile() && EXTENSIONS.includes(extname(path).toLowerCase())) {
      const stamp = [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join();
      found.files.set(path, { realPath, bytes: stats.size, stamp });
    }
  }

  await visitFolder('', root, []);
  return found;
}

type Entry = Pick<Dirent, 'name' | 'isSymbolicLink'>;

function listEntries(folder: string): Promise<Entry[]> {
  return readdir(folder, { withFileTypes: true });
}

/** The folder is listed only if the name is not there as it is, because a file system may store accents decomposed. */
async function entriesNamed(folder: string, name: string): Promise<Entry[]> {
  if (name === '' || basename(name) !== name) return [];
  const stats = await lstat(join(folder, name)).catch(() => undefined);
  if (stats) return [{ name, isSymbolicLink: () => stats.isSymbolicLink() }];
  return (await listEntries(folder)).filter((entry) => entry.name.normalize() === name);
}

/** A system error's code, which unlike its message tells a model nothing of this machine's paths. */
export function codeOf(error: unknown): string {
  return String((error as NodeJS.ErrnoException).code);
}
