import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'tsdown';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { agent, DEFAULTS } from './agents.fixture.ts';

const ROOT = resolve(import.meta.dirname, '../../..');
let folder;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'pawl-testing-'));
  await symlink(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  await build({
    config: false,
    cwd: ROOT,
    entry: { testing: 'libs/testing/src/index.ts' },
    outDir: join(folder, 'lib'),
    dts: true,
    deps: { neverBundle: ['libsql'], onlyBundle: false },
    logLevel: 'silent',
  });
});
afterAll(() => rm(folder, { recursive: true }));

test('it works without a test runner, and after close the process ends by itself', async () => {
  const options = { definitions: [agent('main', { deadlineSeconds: 3600 })], defaults: DEFAULTS };
  await writeFile(
    join(folder, 'main.mjs'),
    `import { scriptedModel, startTestPawl } from './lib/testing.mjs';
    const pawl = await startTestPawl({ ...${JSON.stringify(options)}, model: scriptedModel([{ hang: true }]) });
    const { status } = await pawl.run({ agentRef: 'main', prompt: 'Go.' });
    await pawl.close();
    console.log(status);`,
  );

  const { stdout, stderr } = await promisify(execFile)(process.execPath, ['main.mjs'], {
    cwd: folder,
    timeout: 50_000,
  });
  expect([stdout, stderr]).toEqual(['running\n', '']);
});

test('its types need no other package, and hold none', async () => {
  const files = (await readdir(join(folder, 'lib'))).filter((name) => name.endsWith('.d.mts'));
  expect(files).toEqual(['testing.d.mts']);
  expect(await readFile(join(folder, 'lib', files[0]), 'utf8')).not.toMatch(/^import |node_modules/m);
});
