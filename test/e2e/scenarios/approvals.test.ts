import { expect, test } from 'vitest';
import { calling, DONE, onEveryHost, pay, shop } from '../world.fixture.ts';

const GATED = { allowedToolNamespaces: ['shop', 'pay'], approvalNamespaces: ['pay'] };
const BEFORE = { ...GATED, approvalMode: 'before' };

onEveryHost('approvals', (world) => {
  test('in after mode gated calls run, and one task shows them all before the next turn', async () => {
    const agent = await world.agent({ ...GATED, approvalMode: 'after' }, [
      calling(pay('a'), pay('b'), shop('c')),
      DONE,
    ]);
    const run = await world.begin(agent);
    const [task] = await world.tasks(run);

    expect(task).toMatchObject({
      kind: 'approval',
      mode: 'after',
      groups: ['approvers'],
      call: { tool: 'pay:send', args: { tag: 'b' }, result: 'did b' },
      calls: [
        { args: { tag: 'a' }, result: 'did a' },
        { args: { tag: 'b' }, result: 'did b' },
      ],
    });
    expect(await world.pawl.runs.get(run.id)).toMatchObject({
      status: 'waiting',
      waitingOn: { tasks: [task.id] },
    });
    expect([world.tags, world.requests(agent).length]).toEqual([['a', 'b', 'c'], 1]);

    await world.pawl.tasks.approve(task.id);
    expect((await world.end(run)).status).toBe('completed');
    expect(world.tags).toEqual(['a', 'b', 'c']);
  });

  test("in before mode the call waits, in the inbox of the spec's groups", async () => {
    const agent = await world.agent({ ...BEFORE, approvers: ['finance', 'legal'] }, [
      calling(pay('a')),
      DONE,
    ]);
    const run = await world.begin(agent, { context: { customer: 'c-17' } });
    const [task] = await world.tasks(run);

    expect(task).toMatchObject({
      mode: 'before',
      groups: ['finance', 'legal'],
      context: { customer: 'c-17' },
    });
    expect(task.call).toEqual({ tool: 'pay:send', args: { tag: 'a' } });
    expect((await world.pawl.tasks.list({ group: 'legal' })).items).toEqual([task]);
    expect((await world.pawl.tasks.list({ group: 'sales' })).items).toEqual([]);
    expect(world.calls).toEqual([]);

    await world.pawl.tasks.approve(task.id, { comment: 'Checked.' });
    expect((await world.end(run)).status).toBe('completed');
    expect(world.tags).toEqual(['a']);
    expect(await world.events(run, 'task.decided')).toMatchObject([
      { verdict: 'approved', by: 'local', comment: 'Checked.' },
    ]);
    expect((await world.pawl.tasks.list({ group: 'legal' })).items).toEqual([]);
  });

  test('three held calls that are approved in reverse still run, and report, in order', async () => {
    const agent = await world.agent(BEFORE, [calling(pay('a'), pay('b'), pay('c')), DONE]);
    const run = await world.begin(agent);
    const [a, b, c] = await world.tasks(run, 3);
    await world.pawl.tasks.approve(c.id);
    await world.pawl.tasks.approve(b.id);

    expect(await world.tasks(run)).toEqual([a]);
    expect(await world.events(run, 'tool.requested')).toEqual([]);
    await world.pawl.tasks.approve(a.id);
    await world.end(run);
    expect(world.results(agent)).toEqual(['did a', 'did b', 'did c']);
  });

  test('with parallel calls, each runs as soon as it is approved', async () => {
    const agent = await world.agent({ ...BEFORE, parallelToolCalls: true }, [
      calling(pay('a'), pay('b')),
      DONE,
    ]);
    const run = await world.begin(agent);
    const [a, b] = await world.tasks(run, 2);
    await world.pawl.tasks.approve(b.id);
    await expect.poll(() => world.tags).toEqual(['b']);
    await world.pawl.tasks.approve(a.id);
    await world.end(run);
    expect(world.results(agent)).toEqual(['did a', 'did b']);
  });

  test('a provider that repeats its call id still gives each call its own task', async () => {
    const again = calling(pay('a', { id: 'call_0' }));
    const run = await world.begin(await world.agent(BEFORE, [again, again, DONE]));
    const [first] = await world.tasks(run);
    await world.pawl.tasks.approve(first.id);
    const [second] = await world.tasks(run);

    expect(second.id).not.toBe(first.id);
    await expect(world.pawl.tasks.approve(first.id)).rejects.toMatchObject({ code: 'TASK_CLOSED' });
    expect(world.tags).toEqual(['a']);
  });

  test.each(['before', 'after'])(
    'AGENT_REJECTED: a rejection ends the run, in %s mode',
    async (approvalMode) => {
      const agent = await world.agent({ ...GATED, approvalMode }, [calling(pay('a')), DONE]);
      const run = await world.begin(agent);
      await world.pawl.tasks.reject((await world.tasks(run))[0].id, { comment: 'Too much.' });

      expect((await world.end(run)).error).toEqual({
        code: 'AGENT_REJECTED',
        message: 'local rejected the call to pay:send: Too much.',
      });
      expect([world.calls.length, world.requests(agent).length]).toEqual([
        approvalMode === 'before' ? 0 : 1,
        1,
      ]);
    },
  );

  test.each(['before', 'after'])(
    'AGENT_APPROVAL_TIMEOUT: nobody decides, in %s mode',
    async (approvalMode) => {
      const agent = await world.agent({ ...GATED, approvalMode, approvalTimeoutSeconds: 0.2 }, [
        calling(pay('a')),
        DONE,
      ]);
      const run = await world.run(agent);
      expect(run.error.code).toBe('AGENT_APPROVAL_TIMEOUT');
      expect(await world.tasks(run, 0)).toEqual([]);
    },
  );

  test('the deadline withdraws an open task, and a late approval runs nothing', async () => {
    const run = await world.run(
      await world.agent({ ...BEFORE, deadlineSeconds: 2 }, [calling(pay('a')), DONE]),
    );
    const [{ id }] = await world.events(run, 'task.opened');

    expect(run.error.code).toBe('AGENT_TIMEOUT');
    expect((await world.pawl.tasks.list()).items.map(({ runId }) => runId)).not.toContain(run.id);
    await expect(world.pawl.tasks.approve(`${run.id}.${id}`)).rejects.toMatchObject({ code: 'TASK_CLOSED' });
    expect(world.calls).toEqual([]);
  });

  test('of many decisions at once, one wins and the rest learn how it ended', async () => {
    const run = await world.begin(await world.agent(BEFORE, [calling(pay('a')), DONE]));
    const [task] = await world.tasks(run);
    const settled = await Promise.allSettled(
      Array.from({ length: 8 }, () => world.pawl.tasks.approve(task.id)),
    );

    expect(settled.filter(({ status }) => status === 'rejected').map(({ reason }) => reason.message)).toEqual(
      Array(7).fill(`Task ${task.id} is closed: local approved it.`),
    );
    await world.end(run);
    expect(world.tags).toEqual(['a']);
  });

  test('nobody is asked about a call that cannot run', async () => {
    const agent = await world.agent(BEFORE, [calling({ name: 'pay__send', args: {} }), DONE]);
    const run = await world.run(agent);
    expect([run.status, await world.events(run, 'task.opened')]).toEqual(['completed', []]);
  });
});
