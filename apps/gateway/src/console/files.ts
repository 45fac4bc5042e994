import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { extname, join, relative, sep } from 'node:path';

export interface ConsoleFile {
  readonly type: string;
  readonly body: Buffer;
}

const TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/** The built console by URL path, so that no request ever names a file on disk. Empty if it was not built. */
export async function readConsole(): Promise<ReadonlyMap<string, ConsoleFile>> {
  const folder = join(createRequire(import.meta.url).resolve('pawl/package.json'), '../dist/console');
  const entries = existsSync(folder) ? await readdir(folder, { recursive: true, withFileTypes: true }) : [];
  const files = new Map<string, ConsoleFile>();
  for (const { parentPath, name } of entries.filter((entry) => entry.isFile())) {
    const path = join(parentPath, name);
    files.set(`/${relative(folder, path).replaceAll(sep, '/')}`, {
      type: TYPES[extname(name)] ?? 'text/plain; charset=utf-8',
      body: await readFile(path),
    });
  }
  return files;
}
