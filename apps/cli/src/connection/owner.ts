import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';

/** The one process that has a data folder open, as `owner.json` in the folder describes it. */
export interface Owner {
  /** New for each process, which repeats it at `OWNER_PATH` while it serves. */
  readonly id: string;
  readonly url: string;
  readonly gateway: boolean;
}

export const OWNER_PATH = '/owner';

const OWNER_FILE = 'owner.json';
const TIMEOUT_MS = 2000;

export function writeOwnerFile(dataDir: string, owner: Owner): void {
  writeFileSync(join(dataDir, OWNER_FILE), JSON.stringify({ ...owner, folder: realpathSync(dataDir) }), {
    mode: 0o600,
  });
}

export function removeOwnerFile(dataDir: string): void {
  rmSync(join(dataDir, OWNER_FILE), { force: true });
}

/**
 * The process that serves this folder now, if there is one. `owner.json` proves nothing by itself:
 * a crash leaves it behind, a copy of the folder takes it along, and its port can go to another program.
 */
export async function findOwner(dataDir: string): Promise<Owner | undefined> {
  try {
    const written = JSON.parse(await readFile(join(dataDir, OWNER_FILE), 'utf8')) as Owner & {
      folder: string;
    };
    if (written.folder !== (await realpath(dataDir))) return undefined;
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(new URL(OWNER_PATH, written.url), { signal, redirect: 'error' });
    const { id } = (await response.json()) as { id: unknown };
    return id === written.id ? written : undefined;
  } catch {
    return undefined;
  }
}
