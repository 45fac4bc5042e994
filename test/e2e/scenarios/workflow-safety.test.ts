import { afterAll, beforeAll, expect, test } from 'vitest';
import { call, DAY, each, from, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { CheckpointServer } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { calling, DONE, onEveryHost, toolError } from '../world.fixture.ts';

const state = new CheckpointServer();
beforeAll(() => state.start());
afterAll(() => state.stop());

const person = (user, roles, groups) => ({ secretRef: user, user, roles, groups });
const tokens = [
  person('ada', ['admin'], ['finance', 'on-call-acme', 'approvers']),
  person('cal', ['caller'], []),
  person('fay', ['caller', 'approver'], ['finance']),
];
const question = (more) => ({
  kind: 'human',
  approvers: ['finance'],
  timeout_ms: DAY,
  writes: 'answer',
  ...more,
});

onEveryHost(
  'a workflow',
  (world) => {
    const keys = () => world.calls.map(({ idempotencyKey }) => idempotencyKey);

    test('makes all tries of a node under one key, and each visit under its own', async () => {
      world.handlers.set('a', toolError('BROKEN'));
      const flaky = (error) => call('a', { retry: { max: 2 }, edges: { error } });
      await world.end(await world.flow(row(flaky('n1'), flaky('done'))));
      const [first, , , second] = keys();
      expect(keys()).toEqual([first, first, first, second, second, second]);
      expect(first).not.toBe(second);
    });

    test('repeats the calls since its checkpoint under their keys when it is resumed', async () => {
      const checkpoint = { server: 'state', key: '{run_id}' };
      const graph = { checkpoint, ...row(call('before'), each(['x', 'x', 'slow'], row(call(from('item'))))) };
      const release = world.hold('slow');
      const first = await world.flow(graph);
      await expect.poll(() => world.tags).toEqual(['before', 'x', 'x', 'slow']);
      await world.pawl.runs.cancel(first.id);
      release();
      const made = keys().slice(1);

      await world.end(await world.flow(graph, { resume: `state:${first.id}` }));
      expect(keys().slice(4)).toEqual(made);
      expect(new Set(made).size).toBe(3);
    });

    test('asks before it repeats, after a checkpoint, a call that must not repeat', async () => {
      const post = (tag) => call(tag, { server: 'mail', tool: 'post' });
      const checkpoint = { server: 'state', key: '{run_id}' };
      const graph = { checkpoint, ...row(call('before'), post('slow'), post('next')) };
      const release = world.hold('slow');
      const first = await world.flow(graph);
      await expect.poll(() => world.tags).toEqual(['before', 'slow']);
      await world.pawl.runs.cancel(first.id);
      release();

      const resumed = await world.flow(graph, { resume: `state:${first.id}` });
      const [task] = await world.tasks(resumed);
      expect(task).toMatchObject({ kind: 'unknown-outcome', call: { args: { tag: 'slow' } } });
      await world.pawl.tasks.reply(task.id, { value: 'It was posted.' });
      expect((await world.end(resumed)).status).toBe('completed');
      expect(world.tags).toEqual(['before', 'slow', 'next']);
    });

    test('makes an approved call once, and asks when its outcome is unknown', async () => {
      world.handlers.set('a', () => Promise.reject(new Error('socket hang up')));
      const workflow = row(call('a', { server: 'pay', tool: 'send' }));
      const fields = { allowedToolNamespaces: ['workflow', 'pay'], approvalNamespaces: ['pay'] };
      const agent = await world.agent({ ...fields, approvalMode: 'before', approvers: ['finance'] }, [
        calling({ name: 'workflow__run', args: { workflow } }),
        DONE,
      ]);
      const run = await world.begin(agent);
      await world.pawl.tasks.approve((await world.tasks(run))[0].id, {});
      await expect
        .poll(() => world.tasks(run))
        .toMatchObject([{ kind: 'unknown-outcome', groups: ['finance'] }]);
      expect(world.tags).toEqual(['a']);
    });

    test('refuses a reply that it cannot keep, and leaves the task open', async () => {
      const run = await world.flow(row(question()));
      const [{ id }] = await world.tasks(run);
      await expect(world.pawl.tasks.reply(id, { value: 'x'.repeat(2_000_000) })).rejects.toMatchObject({
        code: 'INVALID_INPUT',
        message: expect.stringContaining('larger than 1048576 bytes'),
      });
      await world.pawl.tasks.reply(id, { value: 'yes' });
      expect((await world.end(run)).output.result).toBe('yes');
    });

    test('lets the context choose who is asked, and not the board', async () => {
      const ask = (group) =>
        world.flow(
          row(question({ approvers: [group] })),
          { board: { tenant: 'mine' } },
          { context: { tenant: 'acme' } },
        );
      expect(await world.tasks(await ask('on-call-${context.tenant}'))).toMatchObject([
        { groups: ['on-call-acme'] },
      ]);
      expect((await world.end(await ask('on-call-${tenant}'))).output.result.code).toBe('EXPRESSION_ERROR');
    });

    test('hears a signal to the URI that it filled in', async () => {
      const run = await world.flow(row(listen('done://${job}')), { board: { job: 'A-7' } });
      await expect
        .poll(() => world.pawl.signal({ uri: 'done://A-7', value: 1, runId: run.id }))
        .toEqual([run.id]);
      expect((await world.end(run)).output.result).toBe(1);
    });

    test('takes a signal as the answer to a question only from its approvers', async () => {
      await world.pawl.publish({
        file: 'ask.json',
        source: JSON.stringify(row(question({ reply_uri: 'ok://pay' }))),
      });
      const answer = async (user) => {
        const run = await world.as(user).runs.start({ type: 'workflow:run', input: { workflowRef: 'ask' } });
        await world.tasks(run);
        return {
          run,
          sent: world
            .as(user)
            .signal({ uri: 'ok://pay', value: user, runId: run.id })
            .catch((error) => error),
        };
      };

      const outsider = await answer('cal');
      expect(await outsider.sent).toMatchObject({
        code: 'FORBIDDEN',
        message: expect.stringContaining('finance'),
      });
      await world.pawl.tasks.reply((await world.tasks(outsider.run))[0].id, { value: 'ada' });
      expect((await world.end(outsider.run)).output.result).toBe('ada');
      expect((await world.end((await answer('fay')).run)).output.result).toBe('fay');
    });
  },
  () => ({ auth: { tokens }, mcp: { state: { url: state.url } } }),
);
