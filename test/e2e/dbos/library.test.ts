import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder, model, spec } from '../cli/project.fixture.ts';
import { install } from '../install.fixture.ts';
import { newDatabase, rows } from '../postgres.fixture.ts';
import { application, killWhileItWaits, manualsExample } from './application.fixture.ts';

test("pawl tasks finds an application's own schema, and the application's next version finishes the run", async () => {
  const app = await application();
  const source = (await manualsExample()).replaceAll(
    'systemDatabaseUrl }',
    `systemDatabaseSchemaName: 'shop', $&`,
  );
  const version = (name) => source.replace("name: 'shop',", `$& applicationVersion: '${name}',`);
  await app.write({ 'app.mjs': version('one') });
  expect((await app.start(['tasks', 'approve', await killWhileItWaits(app)]).ended).code).toBe(0);

  await app.write({ 'app.mjs': version('two') });
  app.start([], 'app.mjs');
  await expect
    .poll(() =>
      rows(app.url, "SELECT application_version, status FROM shop.workflow_status WHERE name = 'pawl.run'"),
    )
    .toEqual([{ application_version: 'two', status: 'SUCCESS' }]);

  // The command launches no DBOS of its own, and the application carries its run.
  await app.start(['run', 'refund', '--prompt', 'Again.']).shows('pawl tasks approve');
  expect(await rows(app.url, "SELECT to_regnamespace('dbos') AS schema")).toEqual([{ schema: null }]);
});

test('a CommonJS application brings its own connector, and decides a task itself', async () => {
  const { dir, start, write } = await application();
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

  const { code, stdout, stderr } = await start([], 'app.cjs').ended;
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(JSON.parse(stdout)).toEqual({
    early: 'UNAVAILABLE',
    outsider: 'TASK_NOT_FOUND',
    status: 'completed',
  });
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

test("an application finds a starter's question apart from the approvals, and answers it in their name", async () => {
  const provider = await model(({ messages }) =>
    messages.length === 1
      ? { calls: [{ name: 'pawl__ask', args: { question: 'Which?' } }] }
      : { text: 'Done.' },
  );
  const { dir, write, start } = await folder({ PAWL_DBOS_URL: await newDatabase() });
  await install(dir, '@dbos-inc/dbos-sdk');
  const fields = `askUser: true\nprovider: openai\nmodel: m\nmaxIterations: 3\nbaseURL: ${provider.baseURL('openai')}`;
  await write({
    'app.mjs': `import { DBOS } from '@dbos-inc/dbos-sdk';
import { registerPawl } from 'pawl/dbos';
DBOS.setConfig({ name: 'shop', systemDatabaseUrl: process.env.PAWL_DBOS_URL });
const pawl = await registerPawl();
await DBOS.launch();
await pawl.publish(${JSON.stringify({ file: 'a.md', source: spec('a', fields) })});
const { id } = await pawl.runs.start({ type: 'agent:run', input: { agentRef: 'a', prompt: 'Go.' } }, { by: 'ada' });
const listed = async (filter) => (await pawl.tasks.list(filter)).items.map((task) => task.id);
let question;
while (!([question] = await listed({ starter: 'ada' })).length);
const others = await Promise.all([{}, { starter: 'bob' }, { groups: ['user:ada'] }].map(listed));
const reply = (by) => pawl.tasks.reply(question, { by, groups: [], value: 'Red.' });
const refusal = await reply('bob').catch((error) => error.code);
await reply('ada');
console.log(JSON.stringify([others.flat(), refusal, (await pawl.runs.wait(id)).status]));
await DBOS.shutdown();`,
  });
  expect((await start([], {}, 'app.mjs').ended).stdout).toContain('[[],"TASK_NOT_FOUND","completed"]');
});
