import { expect, test } from 'vitest';
import { calling, delegate, DONE, hanging, onStoresOrDbos, pay, shop } from '../world.fixture.ts';

const PAYER = { allowedToolNamespaces: ['pay'] };

onStoresOrDbos('sub-agents', (world) => {
  /** An agent that hands its task to `child` and then answers. */
  const parentOf = (child, fields = {}) =>
    world.agent({ subAgents: [child], ...fields }, [calling(delegate(child)), DONE]);
  const errorSeenBy = (agent) => JSON.parse(world.results(agent)[0]).error.code;

  test('a child is a run of its own, which inherits the context and gives back its answer and usage', async () => {
    const child = await world.agent({ ...PAYER, description: 'Pays.' }, [
      calling(pay('a')),
      { text: 'Paid.' },
    ]);
    const parent = await parentOf(child);
    const run = await world.run(parent, { context: { tenant: 't1' } });

    expect(world.requests(parent)[0].tools).toMatchObject([
      { name: `agent__${child}`, description: 'Pays.' },
    ]);
    expect(world.results(parent)).toEqual(['Paid.']);
    expect(run.usage).toEqual({ inputTokens: 40, outputTokens: 20 });
    expect(world.calls[0].context).toEqual({ tenant: 't1' });
    expect(await world.pawl.runs.get(world.calls[0].runId)).toMatchObject({
      parentId: run.id,
      rootId: run.id,
    });
  });

  test('the agent namespace offers agent:run, through which a model cannot set the context', async () => {
    const child = await world.agent(PAYER, [calling(pay('a')), DONE], 'Serve ${context.tenant}.');
    const args = { agentRef: child, prompt: 'Pay.', context: { tenant: 'other' } };
    const parent = await world.agent({ allowedToolNamespaces: ['agent'] }, [
      calling({ name: 'agent__run', args }),
      DONE,
    ]);
    await world.run(parent, { context: { tenant: 't1' } });

    expect(world.requests(child)[0].system).toBe('Serve t1.');
    expect(world.calls[0].context).toEqual({ tenant: 't1' });
  });

  test('TOOL_NOT_ALLOWED: the agent is not in subAgents', async () => {
    const other = await world.agent({}, [DONE]);
    const parent = await world.agent({ allowedToolNamespaces: ['agent'] }, [calling(delegate(other)), DONE]);
    await world.run(parent);
    expect([errorSeenBy(parent), world.requests(other)]).toEqual(['TOOL_NOT_ALLOWED', []]);
  });

  test('AGENT_DEPTH_EXCEEDED goes to the calling model', async () => {
    const leaf = await world.agent({}, [DONE]);
    const middle = await parentOf(leaf, { propagateToolErrors: ['agent'] });
    expect((await world.run(await parentOf(middle))).status).toBe('completed');
    expect([errorSeenBy(middle), world.requests(leaf)]).toEqual(['AGENT_DEPTH_EXCEEDED', []]);
  });

  test('a child gets part of the remaining tokens, and a failed one still reports what it used', async () => {
    const child = await world.agent({ allowedToolNamespaces: ['shop'], maxIterations: 50 }, [
      calling(shop('a')),
    ]);
    const parent = await parentOf(child, { maxTotalTokens: 105 });
    const run = await world.run(parent);

    expect([errorSeenBy(parent), world.requests(child).length]).toEqual(['AGENT_TOKEN_BUDGET', 3]);
    expect(run).toMatchObject({ status: 'completed', usage: { inputTokens: 50, outputTokens: 25 } });
  });

  test("a child's task is found from the root, and the child's deadline is its parent's", async () => {
    const child = await world.agent({ ...PAYER, approvalNamespaces: ['pay'], deadlineSeconds: 9000 }, [
      calling(pay('a')),
      DONE,
    ]);
    const parent = await parentOf(child, { deadlineSeconds: 600 });
    const run = await world.begin(parent);
    const [task] = await world.tasks(run);
    const { waitingOn } = await world.pawl.runs.get(run.id);

    expect(waitingOn).toMatchObject({
      children: [task.runId],
      timers: [{ id: 'deadline', dueAt: task.expiresAt }],
    });
    await world.pawl.tasks.approve(task.id);
    await world.end(run);
    expect(world.results(parent)).toEqual(['Done.']);
  });

  test("a grandchild is bound by the root's gate, and a rejection fails every caller", async () => {
    const leaf = await world.agent({ ...PAYER, maxDepth: 2 }, [calling(pay('a')), DONE]);
    const gate = { approvalNamespaces: ['pay'], approvalMode: 'before', approvers: ['finance'] };
    const run = await world.begin(await parentOf(await parentOf(leaf), gate));
    const [task] = await world.tasks(run);

    expect(task).toMatchObject({ groups: ['finance'], mode: 'before', rootId: run.id });
    await world.pawl.tasks.reject(task.id);
    expect((await world.end(run)).error.code).toBe('AGENT_REJECTED');
    expect(world.calls).toEqual([]);
  });

  test("a child's own approvers cannot stand in for its parent's", async () => {
    const gate = (group) => ({ approvalNamespaces: ['pay'], approvalMode: 'before', approvers: [group] });
    const child = await world.agent({ ...PAYER, ...gate('interns') }, [calling(pay('a')), DONE]);
    const run = await world.begin(await parentOf(child, gate('finance')));
    for (const group of ['finance', 'interns']) {
      const [task] = await world.tasks(run);
      expect([task.groups, world.calls]).toEqual([[group], []]);
      await world.pawl.tasks.approve(task.id);
    }
    await world.end(run);
    expect(world.tags).toEqual(['a']);
  });

  test('cancelling the root aborts the model call of a grandchild', async () => {
    const leaf = await world.agent({ maxDepth: 2 }, hanging);
    const run = await world.begin(await parentOf(await parentOf(leaf)));
    await expect.poll(() => world.requests(leaf)).toHaveLength(1);
    await world.pawl.runs.cancel(run.id);

    await expect.poll(() => world.requests(leaf)[0].signal.aborted).toBe(true);
    const family = (await world.pawl.runs.list()).items.filter(({ id, rootId }) => (rootId ?? id) === run.id);
    expect(family.map(({ status }) => status)).toEqual(['cancelled', 'cancelled', 'cancelled']);
  });

  test('a run that ends before its descendants still counts what they used', async () => {
    world.hold('a');
    const leaf = await world.agent({ ...PAYER, maxDepth: 2 }, [calling(pay('a'))]);
    const run = await world.begin(await parentOf(await parentOf(leaf)));
    await expect.poll(() => world.tags).toEqual(['a']);
    expect((await world.pawl.runs.cancel(run.id)).usage).toEqual({ inputTokens: 30, outputTokens: 15 });
  });

  test('a child that is cancelled by itself is an error for the calling model', async () => {
    const child = await world.agent({}, hanging);
    const parent = await parentOf(child);
    const run = await world.begin(parent);
    await expect.poll(() => world.requests(child)).toHaveLength(1);
    await world.pawl.runs.cancel((await world.pawl.runs.get(run.id)).waitingOn.children[0]);

    expect([(await world.end(run)).status, errorSeenBy(parent)]).toEqual(['completed', 'RUN_CANCELLED']);
  });

  test('a run and its children keep the versions that were current when it started', async () => {
    const child = await world.agent({}, [DONE], 'Old child.');
    const fields = { subAgents: [child], allowedToolNamespaces: ['shop'] };
    const script = [calling(shop('a'), delegate(child)), DONE];
    const parent = await world.agent(fields, script, 'Old parent.');
    const release = world.hold('a');
    const pinned = await world.begin(parent);
    await world.agent({ name: child }, [DONE], 'New child.');
    await world.agent({ ...fields, name: parent }, script, 'New parent.');
    release();
    await world.end(pinned);

    expect([(await world.run(parent)).ref, (await world.run(`${parent}@1`)).ref]).toEqual([
      `${parent}@2`,
      `${parent}@1`,
    ]);
    expect(
      world
        .requests(parent)
        .slice(0, 3)
        .map(({ system }) => system),
    ).toEqual(['Old parent.', 'Old parent.', 'New parent.']);
    expect(world.requests(child).map(({ system }) => system)).toEqual([
      'Old child.',
      'New child.',
      'New child.',
    ]);
  });
});
