import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';

/** The one process that has a data folder open, as its note in the folder describes it. */
export interface Owner {
  /** New for each process, which repeats it at `OWNER_PATH` while it serves. */
  readonly id: string;
  readonly url: string;
  readonly gateway: boolean;
}

export const OWNER_PATH = '/owner';

const NOTE = 'owner.json';
const PATIENCE_MS = 2000;

export function leaveNote(dataDir: string, owner: Owner): void {
  writeFileSync(join(dataDir, NOTE), JSON.stringify({ ...owner, folder: realpathSync(dataDir) }), {
    mode: 0o600,
  });
}

export function removeNote(dataDir: string): void {
  rmSync(join(dataDir, NOTE), { force: true });
}

/**
 * The process that serves this folder now, if there is one. A note proves nothing by itself:
 * a crash leaves it behind, a copy of the folder takes it along, and its port can go to another program.
 */
export async function findOwner(dataDir: string): Promise<Owner | undefined> {
  try {
    const note = JSON.parse(await readFile(join(dataDir, NOTE), 'utf8')) as Owner & { folder: string };
    if (note.folder !== (await realpath(dataDir))) return undefined;
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(new URL(OWNER_PATH, note.url), { signal, redirect: 'error' });
    const { id } = (await response.json()) as { id: unknown };
    return id === note.id ? note : undefined;
  } catch {
    return undefined;
  }
}
