import { describe, expect, test } from 'vitest';
import { GO, OPEN, start } from './agents.fixture.ts';

const MAIN = {
  model: 'own',
  allowedToolNamespaces: ['door'],
  fallbacks: [{ provider: 'openai', model: 'spare' }],
};
const DONE = { text: 'Done.' };
const PAID = { inputTokens: 1_000_000, outputTokens: 0 };

/** Each model gives its entry in `turns`, which a test may change, and otherwise answers. */
async function startWith(turns, main = MAIN, options = {}) {
  const { pawl, model } = await start({ main }, (request) => turns[request.model] ?? DONE, options);
  return { pawl, asked: () => model.requests.map((request) => request.model) };
}

test.each(['unavailable', 'rate_limited', 'quota'])(
  'one call meets %s, later runs pass over the model, and they return when it is back',
  async (error) => {
    const turns = { own: { error } };
    const { pawl, asked } = await startWith(turns);
    for (let count = 0; count < 3; count++) expect((await pawl.run(GO)).status).toBe('completed');
    expect(asked()).toEqual(['own', 'spare', 'spare', 'spare']);

    await pawl.clock.advance({ seconds: 40 });
    await pawl.run(GO);
    await pawl.run(GO);
    expect(asked().slice(4)).toEqual(['own', 'spare', 'spare']);

    turns.own = DONE;
    await pawl.clock.advance({ seconds: 40 });
    await pawl.run(GO);
    await pawl.run(GO);
    expect(asked().slice(7)).toEqual(['own', 'own']);
  },
);

test('while a probe lasts, however long, no other call goes to the model', async () => {
  const turns = { own: { error: 'unavailable' } };
  const { pawl, asked } = await startWith(turns);
  await pawl.run(GO);
  turns.own = { hang: true };
  await pawl.clock.advance({ seconds: 40 });
  await pawl.run(GO);
  await pawl.clock.advance({ minutes: 3 });
  expect((await pawl.run(GO)).status).toBe('completed');
  expect(asked()).toEqual(['own', 'spare', 'own', 'spare']);
});

test.each(['refused', 'credentials', 'bad_request'])('%s is no outage, and fails the run', async (error) => {
  const { pawl, asked } = await startWith({ own: { error } });
  expect((await pawl.run(GO)).error).toMatchObject({ reason: error });
  expect(asked()).toEqual(['own']);
});

test.each(['unavailable', 'quota', 'credentials', 'bad_request'])(
  'a run whose fallback gives %s waits for its own model',
  async (error) => {
    const turns = { own: { error: 'unavailable' }, spare: { error } };
    const { pawl } = await startWith(turns);
    const { id } = await pawl.run(GO);
    await pawl.clock.advance({ seconds: 2 });
    expect((await pawl.get(id)).incident).toMatchObject({
      reason: 'unavailable',
      attempts: 4,
      message: expect.stringMatching(`own was not asked.*Next model: .*${error}`),
    });
    turns.own = DONE;
    expect((await pawl.retry(id)).status).toBe('completed');
  },
);

test('a new run fails when no model has credit', async () => {
  const { pawl, asked } = await startWith({ own: { error: 'quota' }, spare: { error: 'quota' } });
  expect((await pawl.run(GO)).error).toMatchObject({ reason: 'quota' });
  expect(asked()).toEqual(['own', 'spare']);
});

test.each([
  [{ error: 'unavailable', usage: PAID }, { error: 'unavailable' }],
  [{ error: 'unavailable' }, { error: 'bad_request', usage: PAID }],
])('rounds that cost tokens come to an end: %j, then %j', async (own, spare) => {
  const { pawl } = await startWith({ own, spare });
  const { id } = await pawl.run(GO);
  await pawl.clock.advance({ minutes: 30 });
  expect((await pawl.get(id)).status).toBe('failed');
});

test('a budget that the first model has used up is not spent again on a fallback', async () => {
  const turns = { own: { error: 'unavailable', usage: PAID }, spare: { ...DONE, usage: PAID } };
  const { pawl } = await startWith(turns, { ...MAIN, maxTotalTokens: 1_000_000 });
  expect(await pawl.run(GO)).toMatchObject({ error: { code: 'AGENT_TOKEN_BUDGET' }, usage: PAID });
});

describe('spent credit', () => {
  const tools = { allowedToolNamespaces: ['door'] };

  test('is an incident once the run has called a tool, and the run goes on when there is credit', async () => {
    const { pawl } = await start({ main: tools }, [OPEN, { error: 'quota' }, DONE]);
    const run = await pawl.run(GO);
    expect(run).toMatchObject({ status: 'waiting', incident: { reason: 'quota', attempts: 1 } });
    await pawl.clock.advance({ seconds: 5 });
    expect((await pawl.get(run.id)).status).toBe('completed');
  });

  test.each([
    ['fails a run and its sub-agent that have done nothing', [], 'failed'],
    ['holds a sub-agent whose parent has called a tool', [OPEN], 'waiting'],
  ])('%s', async (_, before, status) => {
    const delegate = { calls: [{ tool: 'agent:helper', args: { prompt: 'Help.' } }] };
    const { pawl } = await start(
      { main: { ...tools, subAgents: ['helper'], propagateToolErrors: ['agent'] }, helper: {} },
      { main: [...before, delegate], helper: [{ error: 'quota' }] },
    );
    expect((await pawl.run(GO)).status).toBe(status);
  });
});
