import { describe, expect, test } from 'vitest';
import { callSteps, rows } from '../postgres.fixture.ts';
import { calling, delegate, DONE, hanging, pay, shop, useWorld } from '../world.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'] };
const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
const OTHERS = `FROM pg_stat_activity
  WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`;

describe('what is particular to the host (dbos)', () => {
  const world = useWorld('dbos');
  const sql = (text, ...values) => rows(world.dbosUrl, text, ...values);
  const stepsOf = async (run) => (await callSteps(world.dbosUrl, run.id)).map(({ name }) => name);

  async function pastDeadline(run) {
    const [{ dueAt }] = await world.events(run, 'timer.armed');
    await expect.poll(Date.now).toBeGreaterThan(new Date(dueAt).getTime() + 300);
  }

  test.each([false, true])(
    'a run is a workflow, and each call one step (parallel: %s)',
    async (parallelToolCalls) => {
      const agent = await world.agent({ ...SHOP, parallelToolCalls }, [calling(shop('a'), shop('b')), DONE]);
      const run = await world.run(agent);

      const steps = await callSteps(world.dbosUrl, run.id);
      expect(steps).toEqual([
        { name: 'model.anthropic', output: expect.stringContaining('shop') },
        { name: 'tool.shop', output: expect.stringContaining('did a') },
        { name: 'tool.shop', output: expect.stringContaining('did b') },
        { name: 'model.anthropic', output: expect.stringContaining('Done.') },
      ]);
      await expect
        .poll(() =>
          sql('SELECT name, status FROM dbos.workflow_status WHERE workflow_uuid = $1', `pawl:${run.id}`),
        )
        .toEqual([{ name: 'pawl.run', status: 'SUCCESS' }]);
    },
  );

  test('runs that wait for people or for a tool hold no transaction, and no connection of their own', async () => {
    const agent = await world.agent(GATED, [calling(pay('a')), DONE]);
    const release = world.hold('slow');
    const busy = await world.begin(await world.agent(SHOP, [calling(shop('slow')), DONE]));
    // More than the pools of DBOS and of Pawl have connections.
    const runs = await Promise.all(Array.from({ length: 25 }, () => world.begin(agent)));
    await expect.poll(async () => (await world.pawl.tasks.list({})).items).toHaveLength(25);
    await expect.poll(() => world.tags).toEqual(['slow']);

    await expect.poll(() => sql(`SELECT query ${OTHERS} AND xact_start IS NOT NULL`)).toEqual([]);
    expect((await sql(`SELECT pid ${OTHERS}`)).length).toBeLessThan(25);

    release();
    for (const { id } of runs) await world.pawl.runs.cancel(id);
    expect((await world.end(busy)).status).toBe('completed');
  });

  test.each([
    ['an answer completes the run', DONE, { status: 'completed' }],
    ['no tool that it asks for is called', calling(shop('a')), { error: { code: 'AGENT_TIMEOUT' } }],
  ])('a model call outlasts the deadline, and %s', async (_, turn, ending) => {
    let answer;
    const agent = await world.agent(
      { ...SHOP, deadlineSeconds: 2, auditTurns: true },
      () => new Promise((resolve) => (answer = resolve)),
    );
    const run = await world.begin(agent);
    await expect.poll(() => answer).toBeDefined();
    await pastDeadline(run);
    expect(world.requests(agent)[0].signal.aborted).toBe(false);
    answer(turn);

    expect(await world.end(run)).toMatchObject(ending);
    expect(await world.events(run, 'agent.turn')).toHaveLength(1);
    expect(world.tags).toEqual([]);
  });

  test('a tool call outlasts the deadline, and the next turn does not begin', async () => {
    const release = world.hold('a');
    const agent = await world.agent({ ...SHOP, deadlineSeconds: 2 }, [calling(shop('a')), DONE]);
    const run = await world.begin(agent);
    await expect.poll(() => world.tags).toEqual(['a']);
    await pastDeadline(run);
    expect(world.calls[0].signal.aborted).toBe(false);
    release();

    expect((await world.end(run)).error.code).toBe('AGENT_TIMEOUT');
    expect(JSON.stringify(await world.pawl.runs.events(run.id))).toContain('did a');
    expect(await stepsOf(run)).toEqual(['model.anthropic', 'tool.shop']);
  });

  test.each([
    [undefined, 0],
    [false, 0],
    [true, 2],
  ])('with auditTurns %s, the history has %i turns', async (auditTurns, turns) => {
    const run = await world.run(await world.agent({ ...SHOP, auditTurns }, [calling(shop('a')), DONE]));
    expect(run.status).toBe('completed');
    expect(await world.events(run, 'agent.turn')).toHaveLength(turns);
  });

  test('a call and an approval outlast the loss of every connection', async () => {
    const release = world.hold('a');
    const busy = await world.begin(await world.agent(SHOP, [calling(shop('a')), DONE]));
    const waiting = await world.begin(await world.agent(GATED, [calling(pay('b')), DONE]));
    const [task] = await world.tasks(waiting);
    await expect.poll(() => world.tags).toEqual(['a']);

    await sql(`SELECT pg_terminate_backend(pid, 10000) ${OTHERS}`);
    release();
    await expect.poll(() => world.pawl.tasks.approve(task.id)).toBeDefined();

    expect([(await world.end(busy)).status, (await world.end(waiting)).status]).toEqual([
      'completed',
      'completed',
    ]);
    expect(world.tags).toEqual(['a', 'b']);
  });

  test('after a restart among parallel calls, only the one that was in flight is made again', async () => {
    world.handlers.set('b', (_, call) => hanging(call));
    const calls = calling(shop('a'), shop('b'), shop('c'));
    const run = await world.begin(await world.agent({ ...SHOP, parallelToolCalls: true }, [calls, DONE]));
    await expect.poll(() => stepsOf(run)).toHaveLength(3);
    await expect.poll(() => world.tags).toHaveLength(3);
    world.handlers.clear();
    await world.restart();

    expect((await world.end(run)).status).toBe('completed');
    expect(world.tags.toSorted()).toEqual(['a', 'b', 'b', 'c']);
  });

  /** Makes the database turn down the next entry of the logs that fit a pattern, once. */
  async function failNextEntry(name, pattern, position = 'NEW.position') {
    await sql(`CREATE SEQUENCE ${name}`);
    await sql(`CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN IF nextval('${name}') = 1 THEN RAISE 'Turned down.'; END IF; RETURN NEW; END $$`);
    await sql(`CREATE TRIGGER ${name} BEFORE INSERT ON pawl.entries FOR EACH ROW
      WHEN (NEW.log LIKE '${pattern}' AND NEW.position = ${position}) EXECUTE FUNCTION ${name}()`);
    return async () => (await sql(`SELECT is_called FROM ${name}`))[0].is_called;
  }

  test('a run gets its turn in a conversation, even if recording that fails after the earlier run has left', async () => {
    const release = world.hold('first');
    const agent = await world.agent(SHOP, [calling(shop('first')), DONE, DONE]);
    await world.begin(agent, { conversationId: agent });
    await expect.poll(() => world.tags).toEqual(['first']);
    const second = await world.begin(agent, { conversationId: agent });
    const hasFailed = await failNextEntry('fail_turn', `run.${second.id}`);
    release();

    expect((await world.end(second)).status).toBe('completed');
    expect(await hasFailed()).toBe(true);
  });

  test('a run whose start was recorded joins its conversation, even if its starter failed to join it', async () => {
    const agent = await world.agent(SHOP, [DONE]);
    // A conversation's first entry founds it, and its second is the first run's joining.
    const hasFailed = await failNextEntry('fail_join', 'conversation.%', '2');
    await world.begin(agent, { id: 'joiner', conversationId: agent }).catch(() => undefined);

    expect((await world.end({ id: 'joiner' })).status).toBe('completed');
    expect(await hasFailed()).toBe(true);
  });

  test('a child that cannot be recorded is an incident of its parent, until it can', async () => {
    await sql("ALTER TABLE pawl.entries ADD CONSTRAINT no_child CHECK (log NOT LIKE 'run.stalled~%')");
    const child = await world.agent({}, [DONE]);
    const parent = await world.agent({ subAgents: [child] }, [calling(delegate(child)), DONE]);
    const run = await world.begin(parent, { id: 'stalled' });
    await expect.poll(async () => (await world.pawl.runs.get(run.id)).incident?.code).toBe('INPUT_STALLED');

    await sql('ALTER TABLE pawl.entries DROP CONSTRAINT no_child');
    expect((await world.end(run)).status).toBe('completed');
  });

  test.each(['after 1 a\0 runs', 'after 1e+21 a runs'])('the cursor %j is refused', async (text) => {
    const cursor = Buffer.from(text).toString('base64url');
    await expect(world.pawl.runs.list({ cursor })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  });

  test('what it does not offer is refused by name', async () => {
    await expect(world.pawl.deadLetters.list()).rejects.toMatchObject({
      code: 'NOT_OFFERED',
      message: 'The DBOS host does not offer dead letters.',
    });
    await expect(world.pawl.fleet()).rejects.toMatchObject({ code: 'NOT_OFFERED' });
    await expect(world.start(['tool'])).rejects.toThrow('one by one');
    const webhooks = [{ url: world.pawl.url, secretRef: 'HOOK' }];
    await expect(world.start(['gateway'], { config: { webhooks } })).rejects.toThrow('"webhooks"');
  });
});
