import { expect, test } from 'vitest';
import { calling, delegate, DONE, onStoresOrDbos, pay, shop } from '../world.fixture.ts';

const CLERKS = ['clerk1', 'clerk2', 'clerk3', 'clerk4', 'clerk5', 'clerk6'];
const person = (user, groups, roles = ['approver']) => ({ secretRef: user, user, groups, roles });
const settings = () => ({
  claimSeconds: 1,
  auth: {
    tokens: [
      person('starter', ['finance'], ['admin']),
      person('boss', ['managers']),
      ...CLERKS.map((name) => person(name, ['finance'])),
    ],
  },
});
const GATED = {
  allowedToolNamespaces: ['pay', 'shop'],
  approvalNamespaces: ['pay:send'],
  approvalMode: 'before',
  approvers: ['finance'],
};
const refused = (code, message = /./) => ({ code, message: expect.stringMatching(message) });

onStoresOrDbos(
  'the inbox',
  (world) => {
    const tasksOf = (user) => world.as(user).tasks;
    async function held(fields = {}, script = [calling(pay('a')), DONE], start = undefined) {
      const agent = await world.agent({ ...GATED, ...fields }, script);
      const run = await world.begin(agent, start);
      const [task] = await world.tasks(run);
      return { agent, run, task, id: task.id };
    }

    test('of many who claim or decide at once, across replicas, one wins and the others learn who', async () => {
      if (world.store === 'mesh') await world.start(['inbox'], { key: '-2', config: { claimSeconds: 600 } });
      for (const action of ['claim', 'approve']) {
        const { run, id } = await held();
        const answers = await Promise.allSettled(CLERKS.map((name) => tasksOf(name)[action](id)));
        const recorded = await world.events(run, action === 'claim' ? 'task.claimed' : 'task.decided');
        const winners = CLERKS.filter((_, index) => answers[index].status === 'fulfilled');
        expect(winners).toEqual([recorded[0].by]);
        for (const { reason } of answers.filter(({ reason }) => reason)) {
          expect(reason).toMatchObject({ status: 409, message: expect.stringContaining(winners[0]) });
        }
        await (action === 'claim' ? world.pawl.runs.cancel(run.id) : world.end(run));
      }
      expect(world.tags).toEqual(['a']);
      if (world.store === 'mesh') await world.stop(['inbox-2']);
    });

    test('an idle claim lapses, and someone else may then decide', async () => {
      const { run, id } = await held();
      expect(await tasksOf('clerk1').claim(id)).toMatchObject({
        claimedBy: 'clerk1',
        claimedUntil: expect.any(String),
      });
      await expect.poll(() => world.events(run, 'task.lapsed')).toMatchObject([{ by: 'clerk1' }]);
      expect((await tasksOf('clerk2').get(id)).claimedBy).toBeUndefined();
      await tasksOf('clerk2').approve(id);
      expect((await world.end(run)).status).toBe('completed');
    });

    test('an edited call runs with its new arguments, and the model is told', async () => {
      const { agent, run, id } = await held();
      await expect(tasksOf('clerk1').approve(id, { args: { tag: 5 } })).rejects.toMatchObject(
        refused('INVALID_INPUT', /tag.*string/),
      );
      await tasksOf('clerk1').approve(id, { args: { tag: 'b' }, comment: 'Wrong account.' });
      await world.end(run);
      expect(world.tags).toEqual(['b']);
      expect(world.results(agent)[0]).toMatch(/edited.*\{"tag":"b"\}\n.*Wrong account\.\n\ndid b$/);
      expect(await world.events(run, 'task.edited')).toMatchObject([{ by: 'clerk1', args: { tag: 'b' } }]);
      expect(await world.events(run, 'task.decided')).toMatchObject([
        { by: 'clerk1', comment: 'Wrong account.' },
      ]);
    });

    test('a call that is sent back does not run, and the model tries again', async () => {
      const { agent, run, id } = await held({}, [calling(pay('a')), calling(pay('b')), DONE]);
      expect((await tasksOf('clerk1').revise(id, { comment: 'Use b.' })).verdict).toBe('revised');
      const [second] = await world.tasks(run);
      expect(world.results(agent)[0]).toMatch(/TOOL_SENT_BACK.*Use b\./);
      await tasksOf('clerk1').approve(second.id);
      expect((await world.end(run)).status).toBe('completed');
      expect(world.tags).toEqual(['b']);
    });

    test('a call that has run can be neither edited nor sent back', async () => {
      const { run, id } = await held({ approvalMode: 'after' });
      const tooLate = refused('INVALID_INPUT', /already made/);
      await expect(tasksOf('clerk1').approve(id, { args: { tag: 'b' } })).rejects.toMatchObject(tooLate);
      await expect(tasksOf('clerk1').revise(id)).rejects.toMatchObject(tooLate);
      await world.pawl.runs.cancel(run.id);
    });

    test('approvalWhen lets through only the calls for which it is false', async () => {
      const approvalWhen = 'int(args.tag) > context.limit';
      const script = [calling(pay('100'), shop('900'), pay('101'), pay('no number')), DONE];
      const run = await world.begin(await world.agent({ ...GATED, approvalWhen }, script), {
        context: { limit: 100 },
      });
      const tasks = await world.tasks(run, 2);
      expect(tasks.map(({ call }) => call.args.tag)).toEqual(['101', 'no number']);
      await expect.poll(() => world.tags).toEqual(['100', '900']);
      await world.pawl.runs.cancel(run.id);
    });

    test('approvalsRequired takes distinct people, never the starter, and an edit resets the count', async () => {
      const { run, id } = await held({ approvalsRequired: 2 });
      await expect(tasksOf('starter').approve(id)).rejects.toMatchObject(
        refused('FORBIDDEN', /started the run/),
      );
      await tasksOf('clerk1').approve(id);
      await expect(tasksOf('clerk1').approve(id)).rejects.toMatchObject(refused('TASK_ALREADY_APPROVED'));

      await tasksOf('clerk2').approve(id, { args: { tag: 'b' } });
      expect(await tasksOf('clerk1').get(id)).toMatchObject({ revision: 2, approvals: [{ by: 'clerk2' }] });
      for (const revision of [undefined, 1]) {
        await expect(tasksOf('clerk1').approve(id, { revision })).rejects.toMatchObject(
          refused('TASK_CHANGED'),
        );
      }
      expect(world.tags).toEqual([]);
      await tasksOf('clerk1').approve(id, { revision: 2 });
      await world.end(run);
      expect(world.tags).toEqual(['b']);
    });

    test("a sub-agent's call meets its parent's condition and count", async () => {
      const child = await world.agent({ allowedToolNamespaces: ['pay'] }, [
        calling(pay('small'), pay('big')),
        DONE,
      ]);
      const fields = { subAgents: [child], approvalWhen: "args.tag == 'big'", approvalsRequired: 2 };
      const { run, task } = await held(fields, [calling(delegate(child)), DONE]);
      expect(task).toMatchObject({ approvalsRequired: 2, call: { args: { tag: 'big' } } });
      await expect(tasksOf('starter').approve(task.id)).rejects.toMatchObject(refused('FORBIDDEN'));
      for (const name of ['clerk1', 'clerk2']) await tasksOf(name).approve(task.id);
      expect((await world.end(run)).status).toBe('completed');
    });

    test('a task that waits too long reaches the escalation group as well', async () => {
      const { run, id } = await held({ escalateAfterSeconds: 0.3, escalateTo: ['managers'] });
      await expect
        .poll(async () => (await tasksOf('boss').list()).items)
        .toMatchObject([{ id, groups: ['finance', 'managers'] }]);
      await tasksOf('boss').approve(id);
      expect((await world.end(run)).status).toBe('completed');
    });

    test('a reassigned task moves between the lists of groups, and loses its claim', async () => {
      const { run, id } = await held();
      await tasksOf('clerk1').claim(id);
      const moved = await world.pawl.tasks.reassign(id, { groups: ['managers'], comment: 'Too large.' });
      expect(moved.claimedBy).toBeUndefined();
      expect((await tasksOf('clerk1').list()).items).toEqual([]);
      expect((await tasksOf('boss').list({ until: new Date(Date.now() + 1) })).items).toMatchObject([{ id }]);
      expect((await tasksOf('boss').list({ until: moved.createdAt })).items).toEqual([]);
      expect(await world.events(run, 'task.reassigned')).toMatchObject([
        { by: 'starter', comment: 'Too large.' },
      ]);
      await world.pawl.runs.cancel(run.id);
    });
  },
  settings,
);
