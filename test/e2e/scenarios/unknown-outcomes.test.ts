import { expect, test } from 'vitest';
import { calling, DONE, mail, onEveryHost, toolError } from '../world.fixture.ts';

onEveryHost('a call that must not repeat', (world) => {
  const mailer = (fields = {}, call = mail('a')) =>
    world.agent({ allowedToolNamespaces: ['mail'], approvers: ['ops'], ...fields }, [calling(call), DONE]);

  /** Stops every service while the tool is running. */
  async function interrupted(agent) {
    world.hold('a');
    const run = await world.begin(agent);
    await expect.poll(() => world.tags).toEqual(['a']);
    world.handlers.clear();
    await world.restart();
    return { run, task: (await world.tasks(run))[0] };
  }

  test('is claimed in the journal before it runs, and troubles nobody when it ends', async () => {
    let claims;
    world.handlers.set(
      'a',
      async (_, { runId }) => void (claims = await world.events({ id: runId }, 'call.claimed')),
    );
    const run = await world.run(await mailer());
    expect([run.status, claims.length, await world.events(run, 'task.opened')]).toEqual(['completed', 1, []]);
  });

  test('is not made again when its worker stops: a person may have it run again', async () => {
    const { run, task } = await interrupted(await mailer());
    expect(task).toMatchObject({
      kind: 'unknown-outcome',
      groups: ['ops'],
      call: { tool: 'mail:post', args: { tag: 'a' } },
      payload: { idempotencyKey: await world.keyOf(run, 't1c1') },
    });
    expect([(await world.pawl.runs.get(run.id)).status, world.tags]).toEqual(['waiting', ['a']]);

    await world.pawl.tasks.approve(task.id);
    expect((await world.end(run)).status).toBe('completed');
    expect(world.calls.map(({ idempotencyKey }) => idempotencyKey)).toEqual([
      await world.keyOf(run, 't1c1'),
      await world.keyOf(run, 't1c1'),
    ]);
  });

  test('a person may supply its result', async () => {
    const agent = await mailer();
    const { run, task } = await interrupted(agent);
    await world.pawl.tasks.reply(task.id, { value: { posted: true } });
    await world.end(run);
    expect([world.results(agent), world.tags]).toEqual([['{"posted":true}'], ['a']]);
  });

  test('a throw leaves its outcome unknown too, and a person may fail it', async () => {
    world.handlers.set('a', () => Promise.reject(new Error('socket hang up')));
    const run = await world.begin(await mailer({ propagateToolErrors: ['mail'] }));
    const [task] = await world.tasks(run);
    await world.pawl.tasks.reject(task.id);

    expect(task.payload.reason).toContain('socket hang up');
    expect([(await world.end(run)).error.code, world.tags]).toEqual(['TOOL_OUTCOME_UNKNOWN', ['a']]);
  });

  test('a coded error, or arguments that do not fit, is a known outcome', async () => {
    world.handlers.set('a', toolError('NO_ADDRESS'));
    for (const [call, code] of [
      [mail('a'), 'NO_ADDRESS'],
      [mail(7), 'TOOL_INVALID_ARGUMENTS'],
    ]) {
      const agent = await mailer({}, call);
      await world.run(agent);
      expect(world.results(agent)[0]).toContain(code);
    }
  });

  test('an approval takes no reply', async () => {
    const run = await world.begin(await mailer({ approvalNamespaces: ['mail'], approvalMode: 'before' }));
    const [task] = await world.tasks(run);
    await expect(world.pawl.tasks.reply(task.id, { value: 1 })).rejects.toMatchObject({
      code: 'INVALID_INPUT',
    });
    expect(await world.tasks(run)).toEqual([task]);
  });
});
