import { constants } from 'node:fs';
import { copyFile, lstat, mkdir, readdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { messageOf, PawlError } from '@pawl/kernel';
import type { Command } from 'commander';
import { EXAMPLE, EXAMPLE_DIR } from '../example.ts';
import { print } from '../terminal/output.ts';

export function init(program: Command): void {
  program
    .command('init')
    .description('write a pawl.yaml, an agent and a connector that run as they are')
    .argument('[dir]', 'the folder to write to', '.')
    .action(async (dir: string) => {
      const names = await exampleFiles();
      await refuseToOverwrite(names.map((name) => join(dir, name)));
      for (const name of names) {
        await copy(join(EXAMPLE_DIR, name), join(dir, name));
        print(`wrote ${join(dir, name)}`);
      }
      print(`\nNext${dir === '.' ? '' : `, in ${dir}`}:`);
      print(`  ANTHROPIC_API_KEY=… pawl run ${EXAMPLE.agentRef} --prompt "${EXAMPLE.prompt}"`);
    });
}

async function exampleFiles(): Promise<string[]> {
  const entries = await readdir(EXAMPLE_DIR, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => relative(EXAMPLE_DIR, join(parentPath, name))).sort();
}

async function refuseToOverwrite(files: readonly string[]): Promise<void> {
  const found = await Promise.allSettled(files.map((file) => lstat(file)));
  const taken = files.filter((_, index) => found[index]?.status === 'fulfilled');
  if (taken.length > 0) {
    throw new PawlError(
      'INVALID_INPUT',
      `Nothing was written, because it would replace ${taken.join(', ')}. Name another folder: pawl init <dir>`,
    );
  }
}

async function copy(from: string, to: string): Promise<void> {
  try {
    await mkdir(dirname(to), { recursive: true });
    await copyFile(from, to, constants.COPYFILE_EXCL);
  } catch (cause) {
    throw new PawlError('INVALID_INPUT', `Cannot write ${to} (${messageOf(cause)}). Name another folder.`, {
      cause,
    });
  }
}
