import { afterEach, expect, test } from 'vitest';
import { calling, delegate, DONE, mail, onBothStores, pay, shop } from '../world.fixture.ts';

const AUTH = {
  tokens: [
    { secretRef: 'OPS', user: 'ops', roles: ['admin'], groups: ['approvers'] },
    { secretRef: 'SHOP', user: 'shop', roles: ['caller', 'viewer'], groups: [] },
  ],
};

onBothStores(
  'pauses',
  (world) => {
    const pause = (target, reason?) => world.pawl.pauses.pause({ target, reason });
    const resume = (target) => world.pawl.pauses.resume(target);
    const heldBy = (run, target) =>
      expect
        .poll(() => world.pawl.runs.get(run.id))
        .toMatchObject({ status: 'waiting', waitingOn: { paused: { target }, queues: [] } });
    const completes = async (run) => expect((await world.end(run)).status).toBe('completed');
    afterEach(async () => {
      for (const { target } of await world.pawl.pauses.list()) await resume(target);
    });

    test.each(['shop', 'shop:do'])('the pause of %s holds its calls, and no others', async (target) => {
      const tools = { allowedToolNamespaces: ['shop', 'pay'], parallelToolCalls: true };
      await pause(target, 'It double-books.');
      const run = await world.begin(await world.agent(tools, [calling(shop('a'), pay('b')), DONE]));
      await heldBy(run, target);
      expect(world.tags).toEqual(['b']);
      const { paused } = (await world.pawl.runs.get(run.id)).waitingOn;
      expect(paused).toMatchObject({ by: 'ops', reason: 'It double-books.' });
      expect(await world.pawl.pauses.list()).toEqual([paused]);

      await resume(target);
      await completes(run);
      expect(world.tags).toEqual(['b', 'a']);
    });

    test('a paused provider takes starts and makes no request, also after a restart', async () => {
      const agent = await world.agent({}, [DONE]);
      await pause('provider:anthropic');
      const runs = await Promise.all([1, 2, 3].map(() => world.begin(agent)));
      for (const run of runs) await heldBy(run, 'provider:anthropic');
      await expect.poll(() => world.queue('model.anthropic')).toMatchObject({ waiting: 0, inFlight: 0 });

      await world.restart();
      await completes(await world.begin(await world.agent({ provider: 'openai' }, [DONE])));
      expect(world.requests(agent)).toEqual([]);
      await resume('provider:anthropic');
      for (const run of runs) await completes(run);
      expect(world.requests(agent)).toHaveLength(3);
    });

    test('an approved call is held, and then runs once without a second approval', async () => {
      const agent = await world.agent({ allowedToolNamespaces: ['mail'], approvalNamespaces: ['mail'] }, [
        calling(mail('a')),
        DONE,
      ]);
      const run = await world.begin(agent);
      const [task] = await world.tasks(run);
      await pause(`agent:${agent}`);
      await world.pawl.tasks.approve(task.id);
      await heldBy(run, `agent:${agent}`);
      expect(world.tags).toEqual([]);

      await resume(`agent:${agent}`);
      await completes(run);
      expect([world.tags, (await world.events(run, 'task.opened')).length]).toEqual([['a'], 1]);
    });

    test('the pause of a run lets its call in flight end, and holds its descendants', async () => {
      const helper = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
      const release = world.hold('a');
      const run = await world.begin(
        await world.agent({ subAgents: [helper] }, [calling(delegate(helper)), DONE]),
      );
      await expect.poll(() => world.tags).toEqual(['a']);
      await pause(`run:${run.id}`);
      release();
      const [id] = (await world.pawl.runs.get(run.id)).waitingOn.children;
      await heldBy({ id }, `run:${run.id}`);
      expect(world.requests(helper)).toHaveLength(1);

      await resume(`run:${run.id}`);
      await completes(run);
      expect(world.tags).toEqual(['a']);
    });

    test('a call that two pauses cover waits for both', async () => {
      await Promise.all([pause('shop'), pause('shop:do')]);
      const run = await world.begin(
        await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]),
      );
      await heldBy(run, 'shop:do');
      await resume('shop:do');
      await heldBy(run, 'shop');
      expect(world.tags).toEqual([]);
      await resume('shop');
      await completes(run);
    });

    test('a held run can be cancelled, and says nothing of an unknown outcome', async () => {
      await pause('mail');
      const agent = await world.agent({ allowedToolNamespaces: ['mail'], approvalNamespaces: ['mail'] }, [
        calling(mail('a')),
      ]);
      const run = await world.begin(agent);
      await world.pawl.tasks.approve((await world.tasks(run))[0].id);
      await heldBy(run, 'mail');
      const { status, warnings = [] } = await world.pawl.runs.cancel(run.id);
      expect([status, warnings.filter((each) => each.includes('UNKNOWN'))]).toEqual(['cancelled', []]);
    });

    test.each(['agent:nobody', 'provider:nobody', 'run:nobody', 'run:a.>', 'nobody', 'shop:nothing', ''])(
      'the target %j is refused, since it names nothing',
      async (target) => {
        await expect(pause(target)).rejects.toMatchObject({ code: 'INVALID_INPUT' });
      },
    );

    test('only an admin pauses, a repeat changes nothing, and resuming what is not paused is an error', async () => {
      await expect(world.as('shop').pauses.pause({ target: 'shop' })).rejects.toMatchObject({
        code: 'FORBIDDEN',
      });
      await expect(resume('shop')).rejects.toMatchObject({ code: 'PAUSE_NOT_FOUND' });
      const first = await pause('shop', 'First.');
      expect([await pause('shop', 'Second.'), await world.as('shop').pauses.list()]).toEqual([
        first,
        [first],
      ]);
    });
  },
  () => ({ auth: AUTH }),
);
