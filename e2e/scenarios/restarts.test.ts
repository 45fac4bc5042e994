import { expect, test } from 'vitest';
import { calling, DONE, hanging, onEveryHost, pay, shop, unlessOnDbos } from '../world.fixture.ts';

const GATED = { allowedToolNamespaces: ['shop', 'pay'], approvalNamespaces: ['pay'] };
const allBut = (service) =>
  ['reducer', 'model', 'tool', 'timer', 'inbox', 'gateway'].filter((each) => each !== service);

onEveryHost('restarts', (world) => {
  const withoutOneService = unlessOnDbos(world, 'Its services do not run one by one.');

  test.each([
    ['before', { provider: 'anthropic' }],
    ['after', { provider: 'gemini' }],
    ['before', { provider: 'openai', api: 'responses' }],
  ])(
    'an approval in %s mode outlasts every service, and so do the reasoning and tools of %j',
    async (approvalMode, target) => {
      const agent = await world.agent({ ...GATED, approvalMode, ...target }, [
        { reasoning: 'First pay.', calls: [shop('a'), pay('b')] },
        DONE,
      ]);
      const run = await world.begin(agent);
      const [task] = await world.tasks(run);
      await expect.poll(async () => (await world.pawl.runs.get(run.id)).status).toBe('waiting');
      world.toolDescription += ' Changed.';
      await world.restart();
      await world.pawl.tasks.approve(task.id);

      expect((await world.end(run)).status).toBe('completed');
      expect(world.tags).toEqual(['a', 'b']);
      const [first, second] = world.requests(agent);
      expect([second.tools, second.messages[1].reasoned]).toEqual([first.tools, true]);
    },
  );

  test('only the call that was in flight runs again, under the same key', async () => {
    const agent = await world.agent({ ...GATED, parallelToolCalls: true }, [
      calling(shop('a'), shop('b'), shop('c')),
      DONE,
    ]);
    world.hold('b');
    const run = await world.begin(agent);
    await expect.poll(() => world.events(run, 'tool.completed')).toHaveLength(2);
    await expect.poll(() => world.calls).toHaveLength(3);
    world.handlers.clear();
    await world.restart();
    await world.end(run);

    expect(world.calls.map(({ idempotencyKey }) => idempotencyKey.split('.')[1]).sort()).toEqual([
      't1c1',
      't1c2',
      't1c2',
      't1c3',
    ]);
    expect(world.results(agent)).toEqual(['did a', 'did b', 'did c']);
  });

  withoutOneService(
    'calls to a namespace with no workers queue, and one whose run has ended is never made',
    async () => {
      const agent = await world.agent(GATED, ({ messages: [first, ...rest] }) =>
        rest.length ? DONE : calling(shop(first.text)),
      );
      await world.restart(allBut('tool'));
      const runs = [];
      for (const prompt of ['dropped', 'kept']) {
        const run = await world.begin(agent, { input: { prompt } });
        await expect
          .poll(async () => (await world.pawl.runs.get(run.id)).waitingOn.queues)
          .toEqual(['tool.shop']);
        runs.push(run);
      }
      await world.pawl.runs.cancel(runs[0].id);
      await world.restart();

      expect((await world.end(runs[1])).status).toBe('completed');
      expect(world.tags).toEqual(['kept']);
    },
  );

  withoutOneService('a timeout that fell due while no timer service ran fires when one starts', async () => {
    const agent = await world.agent({ ...GATED, approvalTimeoutSeconds: 0.001 }, [calling(pay('a')), DONE]);
    await world.restart(allBut('timer'));
    const run = await world.begin(agent);
    const [task] = await world.tasks(run);
    await expect(world.pawl.tasks.approve(task.id)).rejects.toMatchObject({ code: 'TASK_CLOSED' });
    await world.restart();

    expect((await world.end(run)).error.code).toBe('AGENT_APPROVAL_TIMEOUT');
  });

  withoutOneService(
    'starts that wait for a reducer keep the order of their conversation, and can be cancelled',
    async () => {
      const agent = await world.agent({}, [DONE]);
      // An earlier run may have ended before its last job was acknowledged, and that job would be counted below.
      await expect.poll(() => world.queue('reducer.inputs')).toMatchObject({ waiting: 0, inFlight: 0 });
      await world.restart(allBut('reducer'));
      const prompts = ['slow to read '.repeat(20_000), 'quick', 'dropped'];
      // The gateway waits five seconds for a reducer before each answer, so the requests overlap.
      const starts = [];
      for (const [n, prompt] of prompts.entries()) {
        starts.push(world.begin(agent, { id: `queued${n}`, conversationId: agent, input: { prompt } }));
        await expect.poll(() => world.queue('reducer.inputs')).toMatchObject({ waiting: n + 1 });
      }
      await expect(world.pawl.runs.cancel('queued2')).rejects.toThrow('is queued');
      const runs = await Promise.all(starts);
      expect(runs[0]).toMatchObject({ status: 'waiting', waitingOn: { queues: ['reducer.inputs'] } });
      world.script(agent, (seen) => (seen.messages.at(-1).text === 'dropped' ? hanging(seen) : DONE));
      await world.restart();

      const ended = await Promise.all(runs.map((run) => world.end(run)));
      expect(ended.map(({ status }) => status)).toEqual(['completed', 'completed', 'cancelled']);
      expect(world.requests(agent)[1].messages.map(({ text }) => text.slice(0, 5))).toEqual([
        'slow ',
        'Done.',
        'quick',
      ]);
    },
  );
});
