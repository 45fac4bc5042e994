import { describe, expect, test } from 'vitest';
import { call, caseFile } from '../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { calling, delegate, DONE, onEveryHost, shop, useWorld } from '../world.fixture.ts';

const BODY = 'Run `cd ${DIR:-/tmp}` for $ARGUMENTS, "${{ vars.X }}" and \\${HOME}.\n\n{a} ${';
const PNG = {
  type: 'file',
  mediaType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
};
const load = (name, file?) => ({ name: 'pawl__skill', args: { name, file } });
const publish = (world, name, body, files?) =>
  world.pawl.publish({
    file: 'SKILL.md',
    source: `---\nname: ${name}\ndescription: About \${${name}}.\nversion: 1.0.0\n---\n${body}\n`,
    files,
  });

onEveryHost('skills', (world) => {
  test('the model sees a description, and loads the body and each file as they were written', async () => {
    const font = { ...PNG, mediaType: 'application/octet-stream' };
    await publish(world, 'style', BODY, { 'refs/é.md': 'Say ${hi}.', 'logo.png': PNG, 'a.ttf': font });
    await publish(world, 'unlisted', 'Hidden.');
    const calls = [
      load('style'),
      load('style', './refs/e\u0301.md'),
      load('style', '../unlisted/SKILL.md'),
      load('style', 'a.ttf'),
      load('unlisted'),
      load('style', 'logo.png'),
    ];
    const agent = await world.agent({ skills: ['style'] }, [calling(...calls), DONE]);
    const run = await world.run(agent);

    expect(run.status).toBe('completed');
    const [{ system }] = world.requests(agent);
    expect(system).toMatch(/^Be brief\.[^]*\n- style: About \$\{style\}\.$/);
    const [body, ...rest] = world.results(agent);
    expect(body.slice(0, BODY.length)).toBe(BODY);
    expect(body).toContain('- logo.png (70 bytes)\n- refs/é.md (10 bytes)');
    expect(rest.slice(0, 4)).toEqual([
      'Say ${hi}.',
      expect.stringMatching(/has no file.*Its files are: a.ttf, logo.png, refs/),
      expect.stringContaining('cannot be shown'),
      expect.stringMatching(/TOOL_INVALID_ARGUMENTS.*style/),
    ]);
    expect((await world.events(run, 'tool.completed')).at(-1).result).toEqual([{ ...PNG, name: 'logo.png' }]);
  });

  test('a changed file is a new version, the same content is not, and each version lists its own', async () => {
    const versions = [];
    for (const files of [undefined, {}, { a: 'x\n', b: PNG }, { b: PNG, a: 'x\r\n' }, { ['__proto__']: 'y' }])
      versions.push((await publish(world, 'changing', 'Same.', files)).version);
    expect(versions).toEqual([1, 1, 2, 2, 3]);

    const filesOf = async (ref) => (await world.pawl.definitions.get('agent', ref)).files;
    expect(await Promise.all(['changing@1', 'changing@2', 'changing'].map(filesOf))).toEqual([
      undefined,
      [
        { path: 'a', bytes: 2 },
        { path: 'b', bytes: 70, mediaType: 'image/png' },
      ],
      [{ path: '__proto__', bytes: 1 }],
    ]);
  });

  test('publishing again changes nothing for a run in flight, its sub-agent or its fork', async () => {
    await publish(world, 'pinned', 'Read a.', { a: 'Old.' });
    const child = await world.agent({ skills: ['pinned'] }, [calling(load('pinned', 'a')), DONE]);
    const agent = await world.agent(
      { skills: ['pinned'], subAgents: [child], allowedToolNamespaces: ['shop'] },
      [calling(shop('wait'), load('pinned', 'a'), delegate(child)), DONE],
    );
    const loaded = () => [world.results(agent)[1], world.results(child)[0]];
    const release = world.hold('wait');
    const run = await world.begin(agent);
    await expect.poll(() => world.tags).toEqual(['wait']);
    await publish(world, 'pinned', 'Read a.', { a: 'New.' });
    release();
    await world.end(run);
    expect(loaded()).toEqual(['Old.', 'Old.']);

    await world.run(agent);
    expect(loaded()).toEqual(['New.', 'New.']);

    const { seq } = (await world.pawl.runs.events(run.id)).find(({ type }) => type === 'model.requested');
    await world.end(await world.pawl.runs.fork(run.id, { at: seq, variables: { tone: 'dry' } }));
    expect(loaded()).toEqual(['Old.', 'Old.']);
  });

  test("in case mode, an agent has Pawl's own tools beside the case's", async () => {
    await publish(world, 'cased', 'Ask first.');
    const ask = { name: 'pawl__ask', args: { question: 'Which?' } };
    const agent = await world.agent({ mode: 'case', skills: ['cased'], askUser: true }, [
      calling(load('cased'), ask),
      calling({ name: 'case__work', args: {} }),
      DONE,
    ]);
    const items = [
      call('agent', 'agent:run', { agentRef: agent, prompt: 'Go.' }),
      call('work', 'shop:do', { tag: 'work' }, { manual: true }),
    ];
    await world.pawl.publish({ file: 'a.cmmn', source: caseFile(items, { id: 'c', autoComplete: true }) });
    const run = await world.pawl.runs.start({ type: 'case:start', input: { caseRef: 'c' } });
    const [task] = await world.tasks(run);
    await world.pawl.tasks.reply(task.id, { value: 'Red.' });

    expect((await world.end(run)).status).toBe('completed');
    const names = world.requests(agent)[0].tools.map(({ name }) => name);
    expect(names).toEqual(['case__work', 'pawl__ask', 'pawl__skill']);
    expect(world.results(agent)).toEqual(['Ask first.', 'Red.', 'did work']);
  });
});

describe('which skills a run has', () => {
  const world = useWorld('embedded', () => ({
    auth: {
      tokens: [
        { user: 'root', secretRef: 'ROOT', roles: ['admin'] },
        { user: 'shop', secretRef: 'SHOP', roles: ['caller', 'viewer'], definitions: ['front'] },
      ],
    },
  }));

  test('one that is not published fails the start, unless no tool is offered', async () => {
    const agent = await world.agent({ skills: ['gone'] }, [DONE]);
    expect((await world.run(agent)).error).toMatchObject({
      code: 'AGENT_SPEC_ERROR',
      message: expect.stringContaining('skills names gone, which is not published'),
    });
    expect((await world.run(agent, { type: 'ai:generate' })).status).toBe('completed');
  });

  test("a version can be named, and an agent's spec is loaded unevaluated", async () => {
    for (const body of ['One.', 'Two.']) await publish(world, 'twice', body);
    const expert = await world.agent({}, [DONE], 'Greet ${customer}.');
    const agent = await world.agent({ skills: ['twice@1', expert] }, [
      calling(load('twice'), load(expert)),
      DONE,
    ]);
    await world.run(agent);
    expect(world.results(agent)).toEqual(['One.', 'Greet ${customer}.']);
  });

  test('an earlier version keeps only those that the current one lists', async () => {
    for (const name of ['kept', 'dropped']) await publish(world, name, `Body of ${name}.`);
    const script = [calling(load('kept'), load('dropped')), DONE];
    await world.agent({ name: 'narrowed', skills: ['kept', 'dropped', 'gone'] }, script);
    await world.agent({ name: 'narrowed', skills: ['kept'] }, script);
    await world.run('narrowed@1');
    expect(world.requests('narrowed')[0].system).not.toContain('dropped');
    expect(world.results('narrowed')).toEqual([
      'Body of kept.',
      expect.stringContaining('TOOL_INVALID_ARGUMENTS'),
    ]);
  });

  test("a confined token's agent loads a skill that the token can neither read nor start", async () => {
    await publish(world, 'inner', 'Inside.');
    await world.agent({ name: 'front', skills: ['inner'] }, [calling(load('inner')), DONE]);
    const confined = world.as('shop');
    const start = (agentRef) => confined.run({ type: 'agent:run', input: { agentRef, prompt: 'Go.' } });
    await start('front');
    expect(world.results('front')).toEqual(['Inside.']);
    await expect(confined.definitions.get('agent', 'inner')).rejects.toMatchObject({
      code: 'DEFINITION_NOT_FOUND',
    });
    await expect(start('inner')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  });

  test('one that cannot run by itself says why when it is started, and is no MCP tool', async () => {
    await publish(world, 'shell', BODY);
    await publish(world, 'prose', 'Be kind.');
    expect((await world.run('shell')).error.message).toMatch(/^shell@1:6:\d+: .*not valid CEL/);
    const response = await fetch(`${world.pawl.url}/mcp`, {
      method: 'POST',
      headers: {
        authorization: 'Bearer root',
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    });
    const listed = await response.text();
    expect(listed).toContain('prose');
    expect(listed).not.toContain('shell');
  });
});
