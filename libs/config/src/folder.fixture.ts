import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that lasts as long as the test. An entry is a file's content, or `{ link }`. */
export async function folderWith(
  entries: Record<string, string | Buffer | { link: string }>,
): Promise<string> {
  const root = await mkdtemp(join(tmpdir(), 'pawl-config-'));
  onTestFinished(() => rm(root, { recursive: true }));
  for (const [name, entry] of Object.entries(entries)) {
    const path = join(root, name);
    await mkdir(dirname(path), { recursive: true });
    await (typeof entry === 'object' && 'link' in entry ? symlink(entry.link, path) : writeFile(path, entry));
  }
  return root;
}
