import { expect, test } from 'vitest';
import {
  API_KEY,
  calling,
  delegate,
  DONE,
  hanging,
  onEveryHost,
  shop,
  unlessOnDbos,
} from '../world.fixture.ts';

const SHOP = { allowedToolNamespaces: ['shop'] };

onEveryHost('how a run fails', (world) => {
  const withAbortAtDeadline = unlessOnDbos(
    world,
    'A call in flight outlasts the deadline: see dbos.test.ts.',
  );

  test('AGENT_SPEC_ERROR: the ref does not resolve', async () => {
    const agent = await world.agent({}, [DONE]);
    for (const ref of ['nobody', `${agent}@2`, 'not a ref']) {
      expect(await world.run(ref)).toMatchObject({
        status: 'failed',
        error: { code: 'AGENT_SPEC_ERROR', message: expect.stringContaining(ref) },
      });
    }
  });

  test('AGENT_SPEC_ERROR: the instruction needs an input that is missing', async () => {
    const { error } = await world.run(await world.agent({}, [DONE], 'Serve ${customer}.'));
    expect(error).toMatchObject({ code: 'AGENT_SPEC_ERROR', message: expect.stringContaining('customer') });
  });

  test('SECRET_ERROR: the key is not there', async () => {
    const { error } = await world.run(await world.agent({ secretRef: 'ABSENT' }, [DONE]));
    expect(error).toMatchObject({
      code: 'SECRET_ERROR',
      message: expect.stringContaining('PAWL_SECRET_ABSENT'),
    });
  });

  test('LLM_ERROR: a terminal fault is not retried, and the key it echoes goes nowhere', async () => {
    const body = { error: { type: 'authentication_error', message: `Bad key ${API_KEY}` } };
    const agent = await world.agent({}, [{ status: 401, body }]);
    const run = await world.run(agent);

    expect(run.error).toMatchObject({ code: 'LLM_ERROR', reason: 'credentials' });
    expect(world.requests(agent)).toHaveLength(1);
    expect(JSON.stringify([run, await world.pawl.runs.events(run.id), world.logs])).not.toContain(API_KEY);
  });

  test.each(['truncated', 'refused'])('LLM_ERROR: a %s turn runs none of its calls', async (stop) => {
    const run = await world.run(await world.agent(SHOP, [{ text: 'I will', calls: [shop('a')], stop }]));
    expect(run).toMatchObject({ error: { code: 'LLM_ERROR', reason: stop }, usage: { outputTokens: 5 } });
    expect(world.calls).toEqual([]);
  });

  test('LLM_ERROR: unusable responses are retried twice, and all are counted', async () => {
    const agent = await world.agent({ provider: 'gemini' }, [{ stop: { raw: 'MALFORMED_FUNCTION_CALL' } }]);
    const run = await world.run(agent);
    expect(run).toMatchObject({
      error: { code: 'LLM_ERROR', reason: 'malformed' },
      usage: { inputTokens: 30 },
    });
    expect(world.requests(agent)).toHaveLength(3);
  });

  test('LLM_ERROR: an answer never fits its schema', async () => {
    const agent = await world.agent({ outputSchema: { type: 'object' } }, [{ text: 'No JSON here.' }]);
    expect((await world.run(agent)).error).toMatchObject({ code: 'LLM_ERROR', reason: 'invalid_output' });
    expect(world.requests(agent)).toHaveLength(3);
  });

  test('a rate limit is waited out for as long as the provider asks', async () => {
    const agent = await world.agent({}, ({ model }) =>
      world.requests(model).length > 1 ? DONE : { status: 429, headers: { 'retry-after': '1' } },
    );
    const run = await world.run(agent);
    const deferred = (await world.pawl.runs.events(run.id)).find(({ type }) => type === 'call.deferred');

    expect(run.status).toBe('completed');
    expect(deferred.data.retryAt - Date.parse(deferred.at)).toBeGreaterThanOrEqual(1000);
  });

  test('a fault that outlasts the quick retries is an incident, which an operator can cancel', async () => {
    const run = await world.begin(await world.agent({}, [{ status: 529 }]));
    await expect
      .poll(() => world.pawl.runs.get(run.id))
      .toMatchObject({
        status: 'waiting',
        incident: { code: 'LLM_ERROR', reason: 'unavailable', attempts: 4 },
      });
    expect((await world.pawl.runs.cancel(run.id)).status).toBe('cancelled');
  });

  test("a retry of the root ends a child's incident at once, and there is then nothing to retry", async () => {
    let healthy = false;
    const child = await world.agent({}, ({ model }) => {
      if (healthy) return DONE;
      return { status: 429, headers: world.requests(model).length > 3 ? { 'retry-after': '3600' } : {} };
    });
    const run = await world.begin(
      await world.agent({ subAgents: [child] }, [calling(delegate(child)), DONE]),
    );
    await expect
      .poll(async () => (await world.pawl.runs.list({ incident: true, ref: child })).items)
      .toHaveLength(1);
    healthy = true;
    await world.pawl.runs.retry(run.id);

    expect((await world.end(run)).status).toBe('completed');
    await expect(world.pawl.runs.retry(run.id)).rejects.toMatchObject({ code: 'NO_INCIDENT' });
  });

  test('AGENT_MAX_ITERATIONS: the model keeps calling tools', async () => {
    const agent = await world.agent({ ...SHOP, maxIterations: 2 }, [calling(shop('a'))]);
    expect((await world.run(agent)).error.code).toBe('AGENT_MAX_ITERATIONS');
    expect([world.requests(agent).length, world.calls.length]).toEqual([2, 2]);
  });

  test('AGENT_TOKEN_BUDGET: the budget is reached before the next model call', async () => {
    const agent = await world.agent({ ...SHOP, maxTotalTokens: 30 }, [calling(shop('a'))]);
    expect((await world.run(agent)).error.code).toBe('AGENT_TOKEN_BUDGET');
    expect(world.requests(agent)).toHaveLength(2);
  });

  withAbortAtDeadline('AGENT_TIMEOUT: the model call in flight is aborted', async () => {
    const agent = await world.agent({ deadlineSeconds: 2 }, hanging);
    expect((await world.run(agent)).error.code).toBe('AGENT_TIMEOUT');
    await expect.poll(() => world.requests(agent).map(({ signal }) => signal.aborted)).toEqual([true]);
  });

  withAbortAtDeadline(
    'AGENT_TIMEOUT: the tool call in flight is aborted, and its late result starts nothing',
    async () => {
      const release = world.hold('a');
      const agent = await world.agent({ ...SHOP, deadlineSeconds: 2 }, [calling(shop('a'), shop('b')), DONE]);
      const run = await world.run(agent);
      await expect.poll(() => world.calls[0].signal.aborted).toBe(true);
      release();

      expect(run.error.code).toBe('AGENT_TIMEOUT');
      expect((await world.pawl.runs.events(run.id)).at(-1).type).toBe('run.failed');
      expect(world.tags).toEqual(['a']);
    },
  );

  test('the same start again gives the same run, and a different one is refused', async () => {
    const agent = await world.agent({}, [DONE]);
    const first = await world.run(agent, { id: 'once', input: { a: 1, b: 2 } });

    expect(await world.begin(agent, { id: 'once', input: { b: 2, a: 1 } })).toEqual(first);
    await expect(world.begin(agent, { id: 'once' })).rejects.toMatchObject({ code: 'RUN_ID_CONFLICT' });
    expect(await world.pawl.runs.get('once')).toEqual(first);
    expect(world.requests(agent)).toHaveLength(1);
  });

  test.each(['', '  ', undefined])('the prompt %j is refused at once', async (prompt) => {
    await expect(world.begin('any', { input: { prompt } })).rejects.toMatchObject({
      code: 'INVALID_INPUT',
      message: expect.stringContaining('input.prompt'),
    });
  });
});
