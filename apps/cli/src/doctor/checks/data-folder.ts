import { existsSync } from 'node:fs';
import { access, constants, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { storeFile } from '@pawl/host';
import { messageOf, PawlError } from '@pawl/kernel';
import type { Check, Finding } from '../check.ts';
import type { Installation } from '../installation.ts';

const MIB = 1024 * 1024;
/** Room for a few values of the largest size, each of which also passes through the write-ahead log. */
const LEAST_FREE_MIB = 256;

export const dataFolder: Check = async (installation) => {
  if (!installation.isEmbedded) return [];
  const { dataDir } = installation.config;
  const free = await freeMebibytes(dataDir).catch((error: unknown) => {
    throw new PawlError(
      'DATA_DIR_INVALID',
      `Cannot use ${dataDir} (${messageOf(error)}). Set PAWL_DATA_DIR to a folder that Pawl can write to.`,
    );
  });
  const message = `${dataDir} ${await stateOf(installation)}. Its disk has ${free} MiB free.`;
  const finding: Finding =
    free < LEAST_FREE_MIB
      ? { status: 'warn', message, fix: 'Free some space, or lower streams.retentionDays.' }
      : { status: 'ok', message };
  return [finding];
};

async function stateOf(installation: Installation): Promise<string> {
  const owner = await installation.owner();
  if (owner) return `is served by the process at ${owner.url}`;
  if (!existsSync(storeFile(installation.config))) return 'has no store yet; the first run makes one';
  await installation.store();
  return 'holds a store that opens, and no process is serving it';
}

/** The free space in the folder, or in the parent in which it would be made. Throws unless that can be written to. */
async function freeMebibytes(folder: string): Promise<number> {
  if (!existsSync(folder)) return freeMebibytes(dirname(folder));
  if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is a file`);
  await access(folder, constants.W_OK);
  const { bavail, bsize } = await statfs(folder);
  return Math.floor((bavail * bsize) / MIB);
}
