import { execFile } from 'node:child_process';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterExit } from '@pawl/servers';

export const ROOT = resolve(import.meta.dirname, '../../..');
export const CACHE = join(ROOT, 'node_modules/.cache/pawl');

/** Runs a program to its end, and rejects with all that it wrote unless it exits with 0. */
export function run(program, args, { input = '', ...options } = {}) {
  return new Promise((done, fail) => {
    const settings = { cwd: ROOT, maxBuffer: Infinity, ...options };
    const child = execFile(program, args, settings, (error, stdout, stderr) =>
      error ? fail(new Error(`${error.message}\n${stdout}`)) : done({ stdout, stderr }),
    );
    // A program may end without reading.
    child.stdin.on('error', () => undefined).end(input);
  });
}

/** A folder that goes when this process does. */
export async function scratch() {
  const dir = await mkdtemp(join(tmpdir(), 'pawl-deploy-'));
  afterExit('rm', '-rf', dir);
  return dir;
}
