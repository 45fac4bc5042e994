import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { agent, DEFAULTS, door, GO, OPEN, start } from './agents.fixture.ts';

async function project(settings = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-testing-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const files = {
    'main.md': agent('main', { allowedToolNamespaces: ['door'] }).source,
    'pawl.yaml': JSON.stringify({
      definitions: ['.'],
      connectors: ['tools.mjs'],
      defaults: DEFAULTS,
      ...settings,
    }),
    'tools.mjs': `export default { namespace: 'door', operations: { open: { description: 'Opens.', run: () => 'real' } } };`,
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
  return { folder, config: join(folder, 'pawl.yaml'), names: Object.keys(files) };
}

test("a project's configuration gives the agents, connectors and defaults, and no file is written", async () => {
  const { folder, config, names } = await project();
  const { pawl, model } = await start({}, [OPEN, { text: 'Done.' }], {
    config,
    connectors: [],
    defaults: {},
  });

  await pawl.run(GO);
  expect(model.requests[1].messages.at(-1).text).toBe('real');
  expect((await readdir(folder)).sort()).toEqual(names);
});

test("the configuration's prices give a run its cost, and a cap ends it", async () => {
  const { provider, model } = DEFAULTS;
  const { config } = await project({
    prices: [{ provider, model, inputPerMillion: 3, outputPerMillion: 15 }],
  });
  const turn = { ...OPEN, usage: { inputTokens: 1000, outputTokens: 100 } };
  const { pawl } = await start({}, [turn, turn], { config, defaults: { maxCost: 0.005 }, definitions: [] });

  expect(await pawl.run(GO)).toMatchObject({ usage: { cost: 0.009 }, error: { code: 'AGENT_COST_BUDGET' } });
});

test('the options replace what the configuration gives', async () => {
  const { pawl, model } = await start({}, [OPEN, { text: 'Done.' }], {
    config: (await project()).config,
    definitions: [agent('main', { allowedToolNamespaces: ['door'] }, 'Replaced.')],
    connectors: [door(() => 'fake')],
    defaults: { model: 'other' },
  });

  await pawl.run(GO);
  expect(model.requests[1]).toMatchObject({ provider: 'anthropic', model: 'other', system: 'Replaced.' });
  expect(model.requests[1].messages.at(-1).text).toBe('fake');
});

test.each([(path) => path, pathToFileURL])(
  'definitions are read from a path or a URL (%#)',
  async (locate) => {
    const { pawl } = await start({}, [{ text: 'Done.' }], {
      definitions: [locate((await project()).folder)],
    });
    expect((await pawl.run(GO)).status).toBe('completed');
  },
);

test.each([
  [{ definitions: [agent('main', { approvalNamespace: [] })] }, /^main\.md:2:\d+: .*approvalNamespaces/],
  [{ definitions: ['no/such/agent'] }, /no\/such\/agent: There is no such file/],
  [{ definitions: 'agents' }, /definitions: .*expected array/],
  [{ config: 'no-such.yaml' }, /no-such\.yaml: There is no such file/],
  [{ connectors: [door(), door()] }, /Two connectors have the namespace "door"/],
  [{ connectors: ['./tools.mjs'] }, /connectors\.0: expected a connector/],
  [{ defaults: { provider: 'acme' } }, /The defaults cannot be used\. provider/],
  [{ model: [{ text: 'Done.' }] }, /model: expected what scriptedModel\(\) returns/],
  [{ conectors: [] }, /"conectors"/],
])('a bad option fails the start with its cause (%#)', async (options, message) => {
  await expect(start({}, [], options)).rejects.toThrow(message);
});
