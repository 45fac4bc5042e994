import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

const OWNER_ONLY = { folder: 0o700, file: 0o600 };
const GROUP_AND_OTHERS = 0o077;
/** What the command line keeps beside a store. */
const OWNER_NOTE = 'owner.json';

/**
 * Makes a store's file and its folder if need be, and closes both to other users. SQLite gives the files that it
 * adds the mode of this one. A folder that holds other things too is someone's own, and keeps its mode.
 */
export function preparePrivateFile(path: string): void {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY.folder });
  // Closing any descriptor of a file drops this process's locks on it, so one that exists is not opened.
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: OWNER_ONLY.file });

  const names = readdirSync(folder);
  const own = names.filter((name) => name === OWNER_NOTE || isFileOf(basename(path), name));
  for (const name of own) closeToOthers(join(folder, name));
  if (own.length === names.length) closeToOthers(folder);
}

function isFileOf(store: string, name: string): boolean {
  return ['', '-wal', '-shm', '-journal', '-ballast'].some((suffix) => name === store + suffix);
}

/** Only its owner can change a mode, and a mounted volume is often another user's. */
function closeToOthers(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && stats.mode & GROUP_AND_OTHERS && stats.uid === process.getuid?.())
    chmodSync(path, stats.mode & ~GROUP_AND_OTHERS);
}
