import { expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { calling, delegate, DONE, onEveryHost, pay } from '../world.fixture.ts';

const USERS = {
  root: { user: 'root', roles: ['admin'], groups: ['finance'] },
  ada: { user: 'ada', roles: ['caller'], groups: ['finance'] },
  bob: { user: 'bob', roles: ['caller'], groups: [] },
  fay: { user: 'fay', roles: ['approver'], groups: ['finance'] },
  mallory: { user: 'mallory', roles: ['approver', 'caller'], groups: ['user:ada'] },
};
const tokens = Object.values(USERS).map((each) => ({ secretRef: each.user, ...each }));

const ask = (question = 'Which colour?') =>
  calling({ name: 'pawl__ask', args: { question, options: ['red'] } });
const gated = (...approvers) => ({ allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvers });
const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code });

onEveryHost(
  'questions and messages, through the API',
  (world) => {
    const listed = async (user, query = {}) =>
      (await world.as(user).tasks.list(query)).items.map(({ id }) => id);
    async function begin(user, agentRef, { prompt = 'Go.', ...more } = {}) {
      const run = await world
        .as(user)
        .runs.start({ type: 'agent:run', input: { agentRef, prompt }, ...more });
      onTestFinished(async () => void (await world.pawl.runs.cancel(run.id)));
      return run;
    }

    test("a caller lists, reads and answers their sub-agent's question, which nobody else's inbox shows", async () => {
      const helper = await world.agent({ askUser: true }, [ask(), DONE]);
      const run = await begin(
        'ada',
        await world.agent({ subAgents: [helper] }, [calling(delegate(helper)), DONE]),
      );
      const [{ id }] = await world.tasks(run);
      const { tasks } = world.as('ada');

      for (const query of [{}, { runId: run.id }, { group: 'user:ada' }]) {
        expect(await listed('ada', query)).toEqual([id]);
        for (const user of ['bob', 'fay', 'mallory']) expect(await listed(user, query)).toEqual([]);
      }
      expect([await listed('root'), await listed('root', { group: 'user:ada' })]).toEqual([[], [id]]);
      for (const other of ['bob', 'fay', 'mallory'].map((user) => world.as(user).tasks)) {
        await refused(other.get(id), 'TASK_NOT_FOUND');
        await refused(other.reply(id, { value: 'green' }), 'TASK_NOT_FOUND');
      }
      expect(await tasks.get(id)).toMatchObject({ toStarter: true, payload: { title: 'Which colour?' } });
      for (const value of [' ', 7, [], [{ type: 'file' }]])
        await refused(tasks.reply(id, { value }), 'INVALID_INPUT');

      await tasks.reply(id, { value: [{ type: 'text', text: 'blue' }] });
      expect((await world.end(run)).status).toBe('completed');
      expect(world.results(helper)).toEqual([expect.stringContaining('blue')]);
      await refused(tasks.reply(id, { value: 'again' }), 'TASK_CLOSED');
      await expect(world.as('mallory').tasks.get(id)).rejects.toThrow('There is no open task');
    });

    test('a caller reaches no approval, even one for their groups or for a group named like them', async () => {
      const run = await begin(
        'ada',
        await world.agent(gated('finance', 'user:ada'), [calling(pay('a')), DONE]),
      );
      const [{ id }] = await world.tasks(run);
      const { tasks } = world.as('ada');

      for (const query of [{}, { runId: run.id }, { group: 'finance' }, { group: 'user:ada' }])
        expect(await listed('ada', query)).toEqual([]);
      await refused(tasks.get(id), 'TASK_NOT_FOUND');
      await refused(tasks.reply(id, { value: 'yes' }), 'TASK_NOT_FOUND');
      await refused(tasks.approve(id), 'FORBIDDEN');
      expect([await listed('mallory'), world.calls]).toEqual([[id], []]);
    });

    test('an admin answers for the starter, or hands the question to approvers', async () => {
      const run = await begin('bob', await world.agent({ askUser: true }, [ask(), ask('Which size?'), DONE]));
      await world.pawl.tasks.reply((await world.tasks(run))[0].id, { value: 'blue' });
      const [{ id }] = await world.tasks(run);

      await world.pawl.tasks.reassign(id, { groups: ['finance'] });
      expect([await listed('bob'), await listed('fay'), await listed('root')]).toEqual([[], [id], [id]]);
      await world.as('fay').tasks.reply(id, { value: 'large' });
      expect((await world.end(run)).status).toBe('completed');
    });

    test('a start that the run in progress takes is answered with that run, at its location', async () => {
      const agentRef = await world.agent({ askUser: true, ...gated('finance') }, [
        ask(),
        calling(pay('a')),
        DONE,
      ]);
      const conversationId = 'taken';
      const run = await begin('bob', agentRef, { conversationId });
      await world.tasks(run);

      const input = { agentRef, prompt: 'blue' };
      const response = await fetch(`${world.pawl.url}/v1/runs`, {
        method: 'POST',
        headers: { authorization: 'Bearer bob', 'content-type': 'application/json' },
        body: JSON.stringify({ type: 'agent:run', id: 'answer', conversationId, input }),
      });
      expect([response.status, response.headers.get('location')]).toEqual([200, `/v1/runs/${run.id}`]);

      const [approval] = await world.tasks(run);
      expect((await begin('bob', agentRef, { conversationId, whenBusy: 'skip' })).id).toBe(run.id);
      const start = {
        type: 'agent:run',
        conversationId,
        whenBusy: 'join',
        input: { agentRef, prompt: 'Hurry.' },
      };
      const joined = world.as('bob').run(start);
      await expect.poll(() => world.events(run, 'message.joined')).toHaveLength(1);
      await world.pawl.tasks.approve(approval.id);

      expect(await joined).toMatchObject({ id: run.id, output: DONE });
      expect(JSON.stringify(world.requests(agentRef).at(-1).messages)).toContain('Hurry.');
      expect(await world.end({ id: 'answer' })).toMatchObject({ answeredBy: run.id, output: DONE });
      const { items } = await world.pawl.runs.list({ conversationId });
      expect(items.find(({ id }) => id === 'answer').answeredBy).toBe(run.id);
    });

    test('a message that interrupts lets the call in flight finish, and then has its own run', async () => {
      const agentRef = await world.agent({ allowedToolNamespaces: ['pay'] }, [calling(pay('slow')), DONE]);
      const release = world.hold('slow');
      const first = await begin('bob', agentRef, { conversationId: 'stopped' });
      await expect.poll(() => world.tags).toEqual(['slow']);
      const second = await begin('bob', agentRef, { conversationId: 'stopped', whenBusy: 'interrupt' });
      release();

      expect([(await world.end(first)).status, (await world.end(second)).output]).toEqual([
        'cancelled',
        DONE,
      ]);
      expect(world.results(agentRef)).toEqual([expect.stringContaining('did slow')]);
    });

    // On the other hosts, the start's job comes back after a crash.
    if (world.store === 'dbos')
      test('an answer reaches its question although the process that recorded its start got no further', async () => {
        const agentRef = await world.agent({ askUser: true }, [ask(), DONE]);
        const run = await begin('bob', agentRef, { conversationId: 'crashed' });
        await world.tasks(run);

        const { runs, admissions } = world.core(SERVICES.join());
        const input = { agentRef, prompt: 'blue' };
        const start = { id: 'orphan', type: 'agent:run', input, conversationId: 'crashed', startedBy: 'bob' };
        await runs.apply(start.id, { type: 'start', start, admission: await admissions.admit(start) });

        expect(await world.end(start)).toMatchObject({ answeredBy: run.id, output: DONE });
      });

    test("a caller who joins an admin's run gets their own, since they may not read the other", async () => {
      const agentRef = await world.agent(gated('finance'), [DONE, calling(pay('a')), DONE]);
      const conversationId = 'shared';
      await world.end(await begin('bob', agentRef, { conversationId }));
      const admins = await begin('root', agentRef, { conversationId });
      const [approval] = await world.tasks(admins);

      const own = await begin('bob', agentRef, { conversationId, whenBusy: 'join' });
      expect(own).toMatchObject({ startedBy: 'bob', answeredBy: admins.id });
      await world.pawl.tasks.approve(approval.id);
      expect((await world.as('bob').runs.wait(own.id)).output).toEqual(DONE);
    });
  },
  () => ({ auth: { tokens } }),
);
