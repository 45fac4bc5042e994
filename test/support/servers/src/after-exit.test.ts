import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';

const { outputText: module } = ts.transpileModule(
  readFileSync(join(import.meta.dirname, 'after-exit.ts'), 'utf8'),
  { compilerOptions: { module: 'esnext' } },
);

test.each([
  ['runs out of work', ''],
  ['is killed', 'process.kill(process.pid, "SIGKILL")'],
])('the command runs after a process that %s', async (_, ending) => {
  const dir = mkdtempSync(join(tmpdir(), 'pawl after exit '));
  const script = `${module}; afterExit('rmdir', process.argv[1]); ${ending}`;
  await once(spawn(process.execPath, ['--input-type=module', '-e', script, dir]), 'exit');
  await expect.poll(() => existsSync(dir)).toBe(false);
});
