import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { from, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { DeskServer, EVERYTHING, saying } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { API_KEY, calling, DONE, ONE_HOST, useWorld } from '../world.fixture.ts';

const DAY = 86_400_000;
const LONG_NAME = 'x'.repeat(80);
const tool = (server, tool, args?, writes = 'out') => ({ kind: 'tool', server, tool, args, writes });
const listen = (on_uri, more = {}) => ({ kind: 'wait', on_uri, timeout_ms: DAY, writes: 'heard', ...more });

/** Collects each update until one is `last`. */
const collecting = (uri) =>
  row(listen(uri, { writes: 'all', writes_mode: 'append' }), {
    kind: 'branch',
    cases: [{ when: { op: 'contains', key: 'all', value: 'last' }, goto: 'done' }],
    default: 'n0',
  });

function useDesk(store, more = {}) {
  const desk = new DeskServer();
  desk.tools.set('echo', { annotations: { readOnlyHint: true }, run: (args) => saying(args) });
  beforeAll(() => desk.start());
  afterAll(() => desk.stop());
  const world = useWorld(store, () => ({
    mcp: { desk: { url: desk.url, context: ['tenant'] }, ...more },
  }));
  const view = (run) => world.pawl.runs.get(run.id);
  return {
    desk,
    world,
    view,
    resultOf: async (run) => (await world.end(await run)).output.result,
    async waiting(graph) {
      const run = await world.flow(graph);
      await expect.poll(async () => (await view(run)).status).toBe('waiting');
      return run;
    },
    async add(tools) {
      for (const [name, each] of Object.entries(tools)) desk.tools.set(name, each);
      await desk.toolsChanged();
      await expect
        .poll(async () => (await world.pawl.capabilities()).map(({ name }) => name))
        .toEqual(expect.arrayContaining(Object.keys(tools).map((name) => `desk:${name}`)));
    },
  };
}

describe(`MCP servers (${ONE_HOST})`, () => {
  process.env.PAWL_SECRET_DEMO = 'a-secret-for-the-child';
  const env = { GREETING: 'hello', KEY: { secretRef: 'DEMO' } };
  const { desk, world, view, resultOf, waiting, add } = useDesk(ONE_HOST, { demo: { ...EVERYTHING, env } });

  test('a graph points into the structured result of one tool to call the next', async () => {
    const graph = row(
      tool('demo', 'get-structured-content', { location: 'Chicago' }, 'weather'),
      tool('demo', 'get-sum', { a: from('weather', '/temperature'), b: 1 }),
    );
    expect(await resultOf(world.flow(graph))).toBe('The sum of 36 and 1 is 37.');
  });

  test('a child process gets its own variables, and no key of the worker', async () => {
    const variables = await resultOf(world.flow(row(tool('demo', 'get-env'))));
    expect(variables).toMatchObject({ GREETING: 'hello', KEY: '[secret]' });
    expect(JSON.stringify(variables)).not.toContain(API_KEY);
  });

  test("the reference server's notification wakes a run, with the resource's content", async () => {
    const run = await waiting(row(listen('demo://resource/static/document/features.md')));
    await resultOf(world.flow(row(tool('demo', 'toggle-subscriber-updates'))));
    expect(await resultOf(run)).toContain('# Everything Server');
    await resultOf(world.flow(row(tool('demo', 'toggle-subscriber-updates'))));
  });

  test('a call carries its idempotency key, its run and the listed members of the context', async () => {
    const run = await world.flow(
      row(tool('desk', 'echo', { n: 1 })),
      {},
      { context: { tenant: 't1', email: 'kim@example.com' } },
    );
    expect(await resultOf(run)).toEqual({ n: 1 });
    expect(desk.calls.at(-1)._meta).toEqual({
      progressToken: expect.anything(),
      idempotencyKey: await world.keyOf(run, 'e1'),
      'agent/run_id': run.id,
      context: { tenant: 't1' },
    });
  });

  test.each(['anthropic', 'openai', 'gemini'])(
    'tools with a dot, a long name or anyOf at the root are offered in a form that %s takes',
    async (provider) => {
      const anyOf = ['id', 'mail'].map((key) => ({
        properties: { [key]: { type: 'string' } },
        required: [key],
      }));
      await add({
        'files.read': { run: () => saying('dotted') },
        [LONG_NAME]: { run: () => saying('long') },
        find: { inputSchema: { anyOf }, run: () => saying('found') },
      });
      const names = ['desk__files_read', `desk__${LONG_NAME}`.slice(0, 64), 'desk__find', 'demo__echo'];
      const turn = calling(...names.map((name) => ({ name, args: { id: '7', message: 'hi' } })));
      const agent = await world.agent({ provider, allowedToolNamespaces: ['desk', 'demo'] }, [turn, DONE]);

      expect((await world.run(agent)).status).toBe('completed');
      expect(world.results(agent)).toEqual(
        ['dotted', 'long', 'found', 'Echo: hi'].map((text) => expect.stringContaining(text)),
      );
    },
  );

  test('cancelling a run reaches the server', async () => {
    let signal;
    await add({ hang: { run: (_, extra) => new Promise(() => (signal = extra.signal)) } });
    const run = await world.flow(row(tool('desk', 'hang')));
    await expect.poll(() => signal).toBeDefined();
    await world.pawl.runs.cancel(run.id);
    await expect.poll(() => signal.aborted).toBe(true);
  });

  test('a call of a tool with no hints goes to a person when its server dies', async () => {
    await add({ shred: { run: () => new Promise(() => undefined) } });
    const run = await world.flow(row(tool('desk', 'shred')));
    await expect.poll(() => desk.calls.at(-1).name).toBe('shred');
    await desk.stop();
    await desk.start();
    expect(await world.tasks(run)).toMatchObject([{ kind: 'unknown-outcome' }]);
  });

  test('while its server is down, a call is retried and a watch has not begun', async () => {
    await desk.stop();
    const runs = [
      await world.flow(row(tool('desk', 'echo', { n: 2 }))),
      await world.flow(row(listen('desk://down'))),
    ];
    for (const run of runs) {
      await expect
        .poll(async () => (await world.events(run, 'call.deferred'))[0]?.error.code)
        .toBe('MCP_UNAVAILABLE');
    }
    await desk.start();
    expect(await resultOf(runs[0])).toEqual({ n: 2 });
    await expect.poll(() => world.events(runs[1], 'signal.received')).toHaveLength(1);
    await desk.update('desk://down', 'up');
    expect(await resultOf(runs[1])).toBe('up');
  });

  test('runs share one subscription, wake on their own conditions, and take it with them', async () => {
    const uri = 'desk://tickets/1';
    desk.resources.set(uri, { state: 'open' });
    const until = (value) =>
      row(listen(uri, { condition: { op: 'cel', expr: `content.state == "${value}"` } }));
    const [first, second] = [await waiting(until('open')), await waiting(until('closed'))];
    expect(desk.subscribers(uri)).toBe(1);
    expect(await world.pawl.signal({ uri, value: { state: 'closed' } })).toEqual([]);

    await desk.update(uri, { state: 'closed' });
    expect(await resultOf(second)).toEqual({ state: 'closed' });
    await expect.poll(() => world.events(first, 'signal.received')).toHaveLength(2);
    expect((await view(first)).status).toBe('waiting');
    await world.pawl.runs.cancel(first.id);
    await expect.poll(() => desk.subscribers(uri)).toBe(0);
  });

  test('a reply_uri that comes into being answers a human node', async () => {
    const run = await waiting(
      row({ kind: 'human', reply_uri: 'desk://reply', timeout_ms: DAY, writes: 'said' }),
    );
    await desk.update('desk://reply', { approve: true });
    expect(await resultOf(run)).toEqual({ approve: true });
  });

  test('when the server restarts under a waiting run, the worker catches up and subscribes again', async () => {
    const uri = 'desk://restarted';
    const run = await waiting(collecting(uri));
    await desk.stop();
    await desk.update(uri, 'unannounced');
    await desk.start();
    await expect.poll(() => world.events(run, 'signal.received')).toHaveLength(2);
    await expect.poll(() => desk.subscribers(uri)).toBe(1);
    await desk.update(uri, 'last');
    expect(await resultOf(run)).toEqual(['unannounced', 'last']);
  });
});

describe('MCP resources (mesh)', () => {
  const { desk, world, view, resultOf, waiting } = useDesk('mesh');

  test('a run shows as waiting only once a worker has read its resource', async () => {
    await world.stop(['tool']);
    const run = await world.flow(row(listen('desk://first')));
    expect(await view(run)).toMatchObject({ status: 'running', waitingOn: { queues: ['tool.desk'] } });
    await world.start(['tool']);
    await expect.poll(async () => (await view(run)).status).toBe('waiting');
    await desk.update('desk://first', 1);
    expect(await resultOf(run)).toBe(1);
  });

  test('an update while every service is down wakes its run, and no other', async () => {
    desk.resources.set('desk://same', 'old');
    const [changed, same] = [
      await waiting(row(listen('desk://changed'))),
      await waiting(row(listen('desk://same'))),
    ];
    await world.stop();
    await desk.update('desk://changed', 'new');
    await world.start();
    expect(await resultOf(changed)).toBe('new');

    await expect.poll(() => desk.subscribers('desk://same')).toBe(1);
    await desk.update('desk://same', 'newer');
    expect(await resultOf(same)).toBe('newer');
  });

  test('three workers wake a run once for each update, and any of them may go', async () => {
    const uri = 'desk://shared';
    const run = await waiting(collecting(uri));
    await Promise.all(['2', '3'].map((key) => world.start(['tool'], { key })));
    onTestFinished(() => world.stop(['tool3']));
    await expect.poll(() => desk.subscribers(uri)).toBe(3);

    const values = ['a', 'b', 'c', 'd', 'last'];
    for (const [index, value] of values.entries()) {
      if (value === 'last') await world.stop(['tool', 'tool2']);
      await desk.update(uri, value);
      await expect
        .poll(async () => (await world.events(run, 'signal.received')).at(-1).value)
        .toBe(values[index]);
    }
    expect(await resultOf(run)).toEqual(values);
  });
});
