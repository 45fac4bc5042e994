import { expect, test } from 'vitest';
import {
  assign,
  call,
  DAY,
  each,
  from,
  listen,
  row,
} from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { calling, DONE, onStoresOrDbos, pay, toolError } from '../world.fixture.ts';

onStoresOrDbos('workflows', (world) => {
  const resultOf = async (run) => (await world.end(await run)).output.result;
  const listening = (run, uri) =>
    expect.poll(async () => (await world.pawl.runs.get(run.id)).waitingOn?.resources).toContain(uri);

  test('a published graph runs by its file name, on the board and in the context that it is given', async () => {
    const source = JSON.stringify(row(call(from('order', '/id'), { writes: 'out' })));
    expect(await world.pawl.publish({ file: 'flows/ship.json', source })).toMatchObject({
      kind: 'workflow',
      ref: 'ship',
      version: 1,
    });
    const input = { workflowRef: 'ship', board: { order: { id: 'A-1' } } };
    const run = await world.pawl.run({ type: 'workflow:run', input, context: { tenant: 't1' } });

    expect(run).toMatchObject({ status: 'completed', ref: 'ship@1' });
    expect(run.output).toEqual({
      workflow_status: 'completed',
      reason: null,
      steps: 2,
      tokens: 0,
      result: 'did A-1',
    });
    expect(world.calls[0].context).toEqual({ tenant: 't1' });
  });

  test('a graph that fails has its output beside its error', async () => {
    world.handlers.set('a', toolError('NO_STOCK', 'Sold out.'));
    expect(await world.end(await world.flow(row(call('a', { writes: 'out' }))))).toMatchObject({
      status: 'failed',
      error: { code: 'WORKFLOW_HALTED' },
      output: {
        workflow_status: 'halted',
        halt_status: 'crashed',
        result: { code: 'NO_STOCK', error: 'Sold out.' },
      },
    });
  });

  test('infer, a semantic branch and an agent draw on one pool of tokens', async () => {
    const turns = [{ text: 'It is urgent.' }, { text: '{"urgency":9}' }];
    const agentRef = await world.agent({}, ({ system, messages }) => {
      if (system.includes('JSON object')) return turns[(messages.length - 1) / 2];
      return system.includes('routing') ? { text: 'I say: page' } : { text: 'Paged.' };
    });
    const semantic = { prompt: 'What now?', reads: ['triage'], choices: { page: 'n2', drop: 'failed' } };
    const graph = row(
      {
        kind: 'infer',
        agentRef,
        prompt: 'Rate it.',
        reads: ['ticket'],
        schema: { urgency: 'number' },
        writes: 'triage',
      },
      { kind: 'branch', agentRef, semantic, default: 'failed' },
      { kind: 'agent', agentRef, instruction: 'Page them.', reads: ['triage'], writes: 'out' },
    );
    const run = await world.end(await world.flow(graph, { board: { ticket: 'All is down.' } }));

    expect(run.output).toMatchObject({ result: 'Paged.', tokens: 60 });
    expect(JSON.stringify(world.requests(agentRef).at(-1).messages)).toContain('urgency');
    expect(await world.end(await world.flow(graph, { maxTokens: 40 }))).toMatchObject({
      error: { code: 'WORKFLOW_EXHAUSTED' },
      output: { reason: expect.stringMatching(/^tokens:/), tokens: 45 },
    });
  });

  test("an agent node keeps its spec's gate, and a rejection takes the error edge", async () => {
    const gated = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
    const agentRef = await world.agent(gated, [calling(pay('a')), DONE]);
    const run = await world.flow(
      row({ kind: 'agent', agentRef, instruction: 'Pay.', writes: 'out', retry: { max: 2 } }),
    );
    await world.pawl.tasks.reject((await world.tasks(run))[0].id);
    expect([await resultOf(run), world.calls]).toMatchObject([{ code: 'AGENT_REJECTED' }, []]);
  });

  test('a restart repeats no item of a foreach that has finished', async () => {
    const release = world.hold('c');
    const run = await world.flow(
      row(each(['a', 'b', 'c', 'd'], row(call(from('item'), { writes: 'out' })), { parallel: 2 })),
    );
    await expect.poll(async () => world.events(run, 'tool.completed')).toHaveLength(3);
    await world.restart();
    release();

    expect(await resultOf(run)).toEqual(['did a', 'did b', 'did c', 'did d']);
    expect(world.tags.filter((tag) => tag !== 'c').toSorted()).toEqual(['a', 'b', 'd']);
  });

  test('a signal wakes every run that waits on its URI, however deep, and only when it meets the condition', async () => {
    const condition = { op: 'cel', expr: 'content.paid' };
    const plain = await world.flow(row(listen('orders://7')));
    const nested = await world.flow(
      row(
        each([1], row({ kind: 'subgraph', graph: row(listen('orders://7', { condition })), writes: 'out' })),
      ),
    );
    await Promise.all([plain, nested].map((run) => listening(run, 'orders://7')));

    expect(await world.pawl.signal({ uri: 'orders://8' })).toEqual([]);
    const heard = await world.pawl.signal({ uri: 'orders://7', value: { paid: false } });
    expect(heard.toSorted()).toEqual([plain.id, nested.id].toSorted());
    expect(await world.pawl.signal({ uri: 'orders://7', value: { paid: true } })).toEqual([nested.id]);
    expect([await resultOf(plain), await resultOf(nested)]).toEqual([{ paid: false }, [{ paid: true }]]);
  });

  test('a human node is a task for its groups, and its reply_uri withdraws the task', async () => {
    const gate = {
      kind: 'human',
      payload: { ship: from('ref') },
      approvers: ['release'],
      reply_uri: 'gates://1',
      timeout_ms: DAY,
      writes: 'verdict',
    };
    const first = await world.flow(row(gate), { board: { ref: 'v2' } });
    const [task] = await world.tasks(first);
    expect(task).toMatchObject({ kind: 'input', groups: ['release'], payload: { ship: 'v2' } });
    await world.pawl.tasks.reply(task.id, { value: { approve: true } });
    expect(await resultOf(first)).toEqual({ approve: true });

    const second = await world.flow(row(gate, listen('hold://1')), { board: { ref: 'v3' } });
    const [late] = await world.tasks(second);
    await world.pawl.signal({ uri: 'gates://1', value: 'yes', runId: second.id });
    await expect(world.pawl.tasks.reply(late.id, { value: 'no' })).rejects.toMatchObject({
      code: 'TASK_CLOSED',
    });
    await world.pawl.runs.cancel(second.id);
  });

  test('async subgraphs are child runs, which a join collects in the order of their handles', async () => {
    const spawn = (tag) => ({
      kind: 'subgraph',
      async: true,
      graph: row(call(tag, { writes: 'out' })),
      writes: tag,
    });
    const release = world.hold('a');
    const run = await world.flow(
      row(spawn('a'), spawn('b'), {
        kind: 'join',
        handles: [from('a'), from('b')],
        timeout_ms: DAY,
        writes: 'all',
      }),
    );
    await expect.poll(() => world.events(run, 'child.completed')).toHaveLength(1);
    release();
    expect(await resultOf(run)).toEqual(['did a', 'did b']);
  });

  test('the deadline ends a graph whatever it waits for', async () => {
    expect(
      await world.end(await world.flow(row(listen('never://1')), { deadlineSeconds: 0.1 })),
    ).toMatchObject({
      error: { code: 'WORKFLOW_EXHAUSTED' },
      output: { reason: expect.stringMatching(/^deadline:/) },
    });
  });

  test('a fork goes on with an edited board, and repeats no earlier call', async () => {
    const run = await world.flow(
      row(call('first'), assign('to', 'ana'), call('second'), call(from('to'), { writes: 'out' })),
    );
    expect(await resultOf(run)).toBe('did ana');
    const { seq } = (await world.pawl.runs.events(run.id)).find(({ data }) => data.args?.tag === 'second');

    expect(await resultOf(world.pawl.runs.fork(run.id, { at: seq, variables: { to: 'ben' } }))).toBe(
      'did ben',
    );
    expect(world.tags.filter((tag) => tag === 'first')).toHaveLength(1);
  });

  test('a start with a faulty graph or an unknown ref says what is wrong', async () => {
    const faulty = await world.end(
      await world.flow({ start: 'a', nodes: { a: { kind: 'halt', status: 'done' } } }),
    );
    expect(faulty.error).toMatchObject({
      code: 'INVALID_DEFINITION',
      message: expect.stringContaining('nodes.a.status'),
    });
    const unknown = await world.pawl.run({ type: 'workflow:run', input: { workflowRef: 'nothing' } });
    expect(unknown.error.code).toBe('DEFINITION_NOT_FOUND');
  });
});
