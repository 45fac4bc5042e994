import { cp, mkdir, readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { example, folder, ROOT } from '../cli/project.fixture.ts';
import { newDatabase, rows } from '../postgres.fixture.ts';

/** Installs the built package as a copy, so that it finds no packages but these. */
async function install(dir, ...packages) {
  const modules = join(dir, 'node_modules');
  for (const part of ['package.json', 'dist/lib', 'dist/cli'])
    await cp(join(ROOT, part), join(modules, 'pawl', part), { recursive: true });
  await mkdir(join(modules, '@dbos-inc'));
  for (const name of packages) await symlink(join(ROOT, 'node_modules', name), join(modules, name));
}

const refunding = ({ messages }) =>
  messages.length === 1
    ? { calls: [{ name: 'orders__refund', args: { orderId: 'A-1042', amount: 42, reason: 'Cracked.' } }] }
    : { text: messages.at(-1).results[0].content };

async function documentedApplication() {
  return /```js\n(.*?)```/s.exec(await readFile(join(ROOT, 'docs/dbos.md'), 'utf8'))[1];
}

test.each(['dbos', 'its own'])(
  'the application of the manual is killed while its run waits, and goes on once pawl tasks has approved (schema: %s)',
  async (schema) => {
    const { dir, start, write } = await example('refund', refunding);
    await install(dir, '@dbos-inc/dbos-sdk');
    const env = { PAWL_DBOS_URL: await newDatabase(), ANTHROPIC_API_KEY: 'sk-test' };
    const source = await documentedApplication();
    const inSchema = source.replaceAll('systemDatabaseUrl }', `systemDatabaseSchemaName: 'shop', $&`);
    await write({ 'app.mjs': schema === 'dbos' ? source : inSchema });

    const first = start([], env, 'app.mjs');
    await expect.poll(() => rows(env.PAWL_DBOS_URL, 'SELECT id FROM pawl.tasks')).toHaveLength(1);
    await first.kill('SIGKILL');
    const [{ id }] = await rows(env.PAWL_DBOS_URL, 'SELECT id FROM pawl.tasks');
    const approval = await start(['tasks', 'approve', id], env).ended;
    expect(approval).toMatchObject({ code: 0, stderr: expect.stringContaining('Nothing is running') });

    const { code, stdout } = await start([], env, 'app.mjs').ended;
    expect(stdout).toContain('{"refundId":"R-1","orderId":"A-1042","amount":42}');
    expect(code).toBe(0);
    const workflows = `${schema === 'dbos' ? 'dbos' : 'shop'}.workflow_status`;
    expect(await rows(env.PAWL_DBOS_URL, `SELECT name FROM ${workflows} ORDER BY name`)).toEqual([
      { name: 'pawl.run' },
      { name: 'settleComplaint' },
    ]);
  },
);

test('a CommonJS application brings its own connector, and decides a task itself', async () => {
  const { dir, start, write } = await example('refund', refunding);
  await install(dir, '@dbos-inc/dbos-sdk');
  await write({
    'pawl.yaml': (await readFile(join(dir, 'pawl.yaml'), 'utf8')).replace(/^connectors.*/m, ''),
    'app.cjs': `const { DBOS } = require('@dbos-inc/dbos-sdk');
      const { registerPawl } = require('pawl/dbos');
      (async () => {
        DBOS.setConfig({ name: 'shop', systemDatabaseUrl: process.env.PAWL_DBOS_URL, logLevel: 'error' });
        const pawl = await registerPawl({ connectors: [require('./tools.mjs').default] });
        const early = await pawl.runs.get('r1').catch(({ code }) => code);
        await DBOS.launch();
        const { id } = await pawl.runs.start({ type: 'agent:run', input: { agentRef: 'refund', prompt: 'Go.' } });
        let task;
        while (!task) [task] = (await pawl.tasks.list({ runId: id })).items;
        const outsider = await pawl.tasks.approve(task.id, { by: 'bo', groups: ['sales'] }).catch(({ code }) => code);
        await pawl.tasks.approve(task.id, { by: 'ana', groups: ['support-leads'] });
        const { status } = await pawl.runs.wait(id);
        await DBOS.shutdown();
        console.log(JSON.stringify({ early, outsider, status }));
      })();`,
  });

  const env = { PAWL_DBOS_URL: await newDatabase(), ANTHROPIC_API_KEY: 'sk-test' };
  const { code, stdout, stderr } = await start([], env, 'app.cjs').ended;
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(JSON.parse(stdout)).toEqual({ early: 'UNAVAILABLE', outsider: 'FORBIDDEN', status: 'completed' });
});

test('without DBOS, the library and the command say what to install', async () => {
  const { dir, start, write } = await folder({ PAWL_DBOS_URL: await newDatabase() });
  await install(dir);
  await write({ 'app.mjs': "import { registerPawl } from 'pawl/dbos'; await registerPawl();" });

  const library = await start([], {}, 'app.mjs').ended;
  const command = await start(['tasks', 'list'], {}, 'node_modules/pawl/dist/cli/main.js').ended;
  const advice = 'needs DBOS, installed beside pawl: npm install @dbos-inc/dbos-sdk';
  expect(library.stderr).toContain(`pawl/dbos ${advice}`);
  expect(command).toMatchObject({ code: 2, stderr: expect.stringContaining(`PAWL_DBOS_URL ${advice}`) });
});
