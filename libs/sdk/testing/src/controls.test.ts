import { readFile } from 'node:fs/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { agent, door, GATED, GO, NOW, OPEN, secondsAfterStart, start } from './agents.fixture.ts';

const DOOR = { allowedToolNamespaces: ['door'] };
const delegate = (name) => ({ tool: `agent:${name}`, args: { prompt: 'Your turn.' } });

describe('a run', () => {
  test('is awaited through a tool that does real I/O', async () => {
    const connectors = [door(async () => (await readFile(import.meta.filename)).length > 0)];
    const { pawl, model } = await start({ main: DOOR }, [OPEN, { text: 'Done.' }], { connectors });

    expect(await pawl.run({ ...GO, id: 'r1' })).toStrictEqual({
      id: 'r1',
      type: 'agent:run',
      ref: 'main@1',
      status: 'completed',
      startedBy: 'test',
      createdAt: NOW.toISOString(),
      endedAt: NOW.toISOString(),
      usage: { inputTokens: 0, outputTokens: 0 },
      output: { text: 'Done.' },
    });
    expect(model.requests[1].messages.at(-1).text).toBe('true');
  });

  test('takes its other keys as inputs, and may be a single completion', async () => {
    const definitions = [agent('main', DOOR, 'Speak ${language} to ${context.user}.')];
    const { pawl, model } = await start({}, [{ text: 'Hei.' }], { definitions });

    await pawl.run({ ...GO, type: 'ai:generate', language: 'Finnish', context: { user: 'u1' } });
    expect(model.requests).toMatchObject([{ system: 'Speak Finnish to u1.', tools: [] }]);
  });

  test('may be written as for the client', async () => {
    const { pawl } = await start({ main: {} }, [{ text: 'Done.' }]);
    expect((await pawl.run({ type: 'agent:run', input: GO })).output).toEqual({ text: 'Done.' });
  });

  test("waits for a grandchild's task, whose approval gives the root run", async () => {
    const { pawl } = await start(
      { main: { subAgents: ['middle'] }, middle: { subAgents: ['leaf'] }, leaf: { ...GATED, maxDepth: 2 } },
      {
        main: [{ calls: [delegate('middle')] }, { text: 'Root.' }],
        middle: [{ calls: [delegate('leaf')] }, { text: 'Middle.' }],
        leaf: [OPEN, { text: 'Leaf.' }],
      },
    );
    const run = await pawl.run(GO);
    const [task] = await pawl.tasks(run.id);

    expect(run.status).toBe('waiting');
    expect(await pawl.approve(task.id)).toMatchObject({ id: run.id, output: { text: 'Root.' } });
  });

  test('records who rejected a task and why, and refuses a second decision', async () => {
    const { pawl } = await start({ main: GATED }, [OPEN]);
    const [task] = await pawl.tasks((await pawl.run(GO)).id);

    const run = await pawl.reject(task.id, { by: 'porter', comment: 'Too late.' });
    expect(run.error.code).toBe('AGENT_REJECTED');
    expect((await pawl.events(run.id)).find(({ type }) => type === 'task.decided').data).toMatchObject({
      by: 'porter',
      comment: 'Too late.',
    });
    await expect(pawl.approve(task.id)).rejects.toMatchObject({ code: 'TASK_CLOSED' });
  });

  test('waits behind another of its conversation, and is done when that one is approved', async () => {
    const { pawl, model } = await start({ main: GATED }, [OPEN, { text: 'One.' }, { text: 'Two.' }]);
    const first = await pawl.run({ ...GO, conversationId: 'c' });
    const second = await pawl.run({ ...GO, prompt: 'Again.', conversationId: 'c' });
    expect(second.status).toBe('waiting');

    await pawl.approve((await pawl.tasks(first.id))[0].id);
    expect((await pawl.get(second.id)).output.text).toBe('Two.');
    expect(model.requests[2].messages.map(({ text }) => text)).toEqual([
      'Go.',
      '',
      'opened',
      'One.',
      'Again.',
    ]);
  });

  test('is cancelled together with a sub-agent whose model hangs', async () => {
    const { pawl } = await start({ main: { subAgents: ['leaf'] }, leaf: {} }, [
      { calls: [delegate('leaf')] },
      { hang: true },
    ]);
    const run = await pawl.run(GO);

    expect((await pawl.cancel(run.id)).status).toBe('cancelled');
    expect((await pawl.get(run.waitingOn.children[0])).status).toBe('cancelled');
  });

  test('goes as far as it can among many, of which hundreds hang', async () => {
    const { pawl } = await start({ main: DOOR }, ({ messages }) => {
      if (messages.length === 1) return OPEN;
      return messages[0].text === 'Hang.' ? { hang: true } : { text: 'Done.' };
    });
    const prompts = [...Array(300).fill('Hang.'), ...Array(20).fill('Go.')];

    const runs = await Promise.all(prompts.map((prompt) => pawl.run({ ...GO, prompt })));
    expect(runs.map(({ status }) => status)).toEqual(
      prompts.map((p) => (p === 'Go.' ? 'completed' : 'running')),
    );
  });

  test('that is malformed or unknown is refused, and Pawl carries on', async () => {
    const { pawl } = await start({ main: {} }, [{ text: 'Done.' }]);

    await expect(pawl.run({ agentRef: 'main' })).rejects.toThrow('prompt is required');
    await expect(pawl.tasks('nope')).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
    await expect(pawl.approve('nope.t1')).rejects.toMatchObject({ code: 'TASK_NOT_FOUND' });
    expect((await pawl.run({ ...GO, agentRef: 'nope' })).error.code).toBe('AGENT_SPEC_ERROR');
    expect((await pawl.run(GO)).status).toBe('completed');
  });
});

describe('the clock', () => {
  test('ends a hanging turn at the deadline, and not a millisecond before', async () => {
    const { pawl } = await start({ main: { deadlineSeconds: 7200 } }, [{ hang: true }]);
    const { id } = await pawl.run(GO);

    await pawl.clock.advance({ hours: 1, minutes: 59, seconds: 59, milliseconds: 999 });
    expect((await pawl.get(id)).status).toBe('running');
    await pawl.clock.advance({ milliseconds: 1 });
    expect((await pawl.get(id)).error.code).toBe('AGENT_TIMEOUT');
  });

  test('fires each timer at its own time, also one that is armed on the way', async () => {
    const { pawl } = await start({ main: { deadlineSeconds: 100 } }, () => ({ hang: true }));
    const runs = [
      await pawl.run({ ...GO, conversationId: 'c' }),
      await pawl.run({ ...GO, conversationId: 'c' }),
    ];

    await pawl.clock.advance({ days: 1 });
    const ended = await Promise.all(runs.map(({ id }) => pawl.get(id)));
    expect(ended.map(({ endedAt }) => secondsAfterStart(endedAt))).toEqual([100, 200]);
    expect(secondsAfterStart(pawl.clock.now())).toBe(86_400);
  });

  test('carries a failing tool through its retries', async () => {
    let attempts = 0;
    const flaky = door(() => {
      if (++attempts < 7) throw new Error('Stuck.');
    });
    const { pawl } = await start({ main: DOOR }, [OPEN, { text: 'Done.' }], { connectors: [flaky] });
    const { id, status } = await pawl.run(GO);
    expect([status, attempts]).toEqual(['waiting', 1]);

    await pawl.clock.advance({ minutes: 5 });
    expect([(await pawl.get(id)).status, attempts]).toEqual(['completed', 7]);
  });

  test('passes a thousand years without asking a hanging model again', async () => {
    const { pawl, model } = await start({ main: {} }, [{ hang: true }]);
    const { id } = await pawl.run(GO);

    await pawl.clock.advance({ days: 365_000 });
    expect([(await pawl.get(id)).status, model.requests.length]).toEqual(['running', 1]);
  });

  test("is not moved or held up by the runner's fake timers", async () => {
    vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const { pawl } = await start({ main: {} }, [{ error: 'unavailable' }, { text: 'Done.' }]);
    const { id } = await pawl.run(GO);

    await vi.advanceTimersByTimeAsync(60_000);
    expect((await pawl.get(id)).status).toBe('waiting');
    await pawl.clock.advance({ seconds: 1 });
    expect((await pawl.get(id)).status).toBe('completed');
  });

  test('adds up advances that are made at once', async () => {
    const { pawl } = await start({}, []);
    await Promise.all([pawl.clock.advance({ seconds: 1 }), pawl.clock.advance({ seconds: 2 })]);
    expect(secondsAfterStart(pawl.clock.now())).toBe(3);
  });

  test.each([5000, { hour: 1 }, { days: -1 }, { days: NaN }, { days: 1e12 }])(
    'refuses %j',
    async (duration) => {
      const { pawl } = await start({}, []);
      await expect(pawl.clock.advance(duration)).rejects.toMatchObject({ code: 'INVALID_INPUT' });
      expect(pawl.clock.now()).toEqual(NOW);
    },
  );
});

describe('closing', () => {
  test('aborts a tool that never returns, and rejects what waited for it', async () => {
    let signal;
    const stuck = door((_args, call) => new Promise(() => (signal = call.signal)));
    const { pawl } = await start({ main: DOOR }, [OPEN], { connectors: [stuck] });
    const refusal = pawl.run(GO).catch((error) => error);
    await expect.poll(() => signal).toBeDefined();

    await pawl[Symbol.asyncDispose]();
    expect(signal.aborted).toBe(true);
    expect(await refusal).toMatchObject({ code: 'CLOSED' });
    await expect(pawl.get('any')).rejects.toMatchObject({ code: 'CLOSED' });
  });

  test('does not wait for a script that never returns', async () => {
    const { pawl, model } = await start({ main: {} }, () => new Promise(() => undefined));
    const refusal = pawl.run(GO).catch((error) => error);
    await expect.poll(() => model.requests).toHaveLength(1);

    await pawl.close();
    expect(await refusal).toMatchObject({ code: 'CLOSED' });
  });
});

describe('a call that is held', () => {
  async function held() {
    const opened = [];
    const connectors = [door((args) => opened.push(args), { type: 'object' })];
    const { pawl, model } = await start({ main: GATED }, [OPEN, { text: 'Done.' }], { connectors });
    const [task] = await pawl.tasks((await pawl.run(GO)).id);
    return { pawl, task, opened, heard: () => model.requests[1].messages.at(-1) };
  }

  test('can be sent back to the model, with a comment', async () => {
    const { pawl, task, opened, heard } = await held();
    expect((await pawl.revise(task.id, { comment: 'Knock first.' })).status).toBe('completed');
    expect([opened, heard()]).toMatchObject([
      [],
      { isError: true, text: expect.stringContaining('Knock first.') },
    ]);
  });

  test('can be approved with other arguments', async () => {
    const { pawl, task, opened } = await held();
    expect((await pawl.approve(task.id, { args: { width: 'ajar' } })).status).toBe('completed');
    expect(opened).toEqual([{ width: 'ajar' }]);
  });
});
