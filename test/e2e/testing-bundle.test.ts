import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { agent, DEFAULTS } from '../../libs/sdk/testing/src/agents.fixture.ts';

const ROOT = resolve(import.meta.dirname, '../..');

test('pawl/testing works without a test runner, and after close the process ends by itself', async () => {
  const options = { definitions: [agent('main', { deadlineSeconds: 3600 })], defaults: DEFAULTS };
  const program = `import { scriptedModel, startTestPawl } from 'pawl/testing';
    const pawl = await startTestPawl({ ...${JSON.stringify(options)}, model: scriptedModel([{ hang: true }]) });
    const { status } = await pawl.run({ agentRef: 'main', prompt: 'Go.' });
    await pawl.close();
    console.log(status);`;

  const args = ['--input-type=module', '--eval', program];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
    cwd: ROOT,
    timeout: 50_000,
  });
  expect([stdout, stderr]).toEqual(['running\n', '']);
});

test('the types of pawl, pawl/testing and pawl/dbos need no other package, and hold none', async () => {
  const folder = join(ROOT, 'dist/lib');
  const files = (await readdir(folder)).filter((name) => name.endsWith('.d.ts') && name !== 'nest.d.ts');
  const types = (await Promise.all(files.map((name) => readFile(join(folder, name), 'utf8')))).join('\n');
  expect(files).toEqual(expect.arrayContaining(['index.d.ts', 'testing.d.ts', 'dbos.d.ts']));
  expect(types.match(/^import .* from "[^.].*|.*node_modules.*/gm)).toBeNull();
});
