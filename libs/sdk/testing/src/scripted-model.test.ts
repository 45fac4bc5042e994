import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GO, OPEN, secondsAfterStart, start } from './agents.fixture.ts';
import { scriptedModel } from './index.ts';

test('a script sees the tools and the transcript under the names that it uses', async () => {
  const calls = [
    { tool: 'door:open', args: {} },
    { tool: 'agent:leaf@1', args: { prompt: 'Look.' } },
    { tool: 'safe:open', args: {} },
  ];
  const { pawl, model } = await start(
    { main: { allowedToolNamespaces: ['door'], subAgents: ['leaf@1'] }, leaf: {} },
    { main: [{ text: 'Trying.', calls }, { text: 'Done.' }], leaf: async () => ({ text: 'Empty.' }) },
  );
  await pawl.run(GO);

  expect(model.requests.map(({ agent }) => agent)).toEqual(['main', 'leaf', 'main']);
  expect(model.requests[2].tools.map(({ name }) => name)).toEqual(['door:open', 'agent:leaf@1']);
  expect(model.requests[2].messages).toEqual([
    { role: 'user', text: 'Go.' },
    { role: 'assistant', text: 'Trying.', calls },
    { role: 'tool', tool: 'door:open', text: 'opened', isError: false },
    { role: 'tool', tool: 'agent:leaf@1', text: 'Empty.', isError: false },
    { role: 'tool', tool: 'safe:open', text: expect.stringContaining('TOOL_NOT_ALLOWED'), isError: true },
  ]);
});

test('scripted usage counts against the budget', async () => {
  const { pawl } = await start({ main: { maxTotalTokens: 100 } }, [{ ...OPEN, usage: { inputTokens: 100 } }]);
  expect(await pawl.run(GO)).toMatchObject({
    error: { code: 'AGENT_TOKEN_BUDGET' },
    usage: { inputTokens: 100, outputTokens: 0 },
  });
});

test('each error is retried as the page on providers says that a real one is', async () => {
  const page = readFileSync(new URL('../../../../docs/providers.md', import.meta.url), 'utf8');
  const rows = [
    ...page.matchAll(/^\| `(\w+)` .*\| \[?(Until it works|A few times|After a tool call|No)\S* +\|$/gm),
  ];
  const attempts = { 'Until it works': 6, 'A few times': 3, 'After a tool call': 1, No: 1 };
  expect(rows).toHaveLength(11);

  for (const [, error, retried] of rows) {
    const { pawl, model } = await start({ main: {} }, [...Array(5).fill({ error }), { text: 'Done.' }]);
    const { id } = await pawl.run(GO);
    await pawl.clock.advance({ hours: 1 });
    expect([error, model.requests.length]).toEqual([error, attempts[retried]]);
    expect((await pawl.get(id)).error?.reason).toBe(retried === 'Until it works' ? undefined : error);
  }
});

test('a retry waits as long as the error asks', async () => {
  const { pawl } = await start({ main: {} }, [{ error: 'rate_limited', retryAfter: { minutes: 10 } }]);
  const { waitingOn } = await pawl.run(GO);
  expect(Math.floor(secondsAfterStart(waitingOn.timers[0].dueAt))).toBe(600);
});

test('a blank turn is no answer', async () => {
  const { pawl } = await start({ main: {} }, () => ({ text: ' ' }));
  const { id } = await pawl.run(GO);
  await pawl.clock.advance({ minutes: 1 });
  expect((await pawl.get(id)).error).toMatchObject({ code: 'LLM_ERROR', reason: 'empty' });
});

test('a script that runs out fails the test, and leaves the run to be looked at', async () => {
  const { pawl } = await start({ main: { allowedToolNamespaces: ['door'] } }, [OPEN]);
  await expect(pawl.run({ ...GO, id: 'r1' })).rejects.toThrow(
    /^The script has no turn 2\. Add what the model tells main after .*"opened"/,
  );
  expect((await pawl.events('r1')).at(-1).type).toBe('model.requested');
});

test('a script that runs out while the clock advances fails the test', async () => {
  const { pawl } = await start({ main: {} }, { main: [{ error: 'unavailable' }] });
  await pawl.run(GO);
  await expect(pawl.clock.advance({ days: 1 })).rejects.toThrow('The script for "main" has no turn 2.');
});

test('an agent without a script fails the test', async () => {
  const { pawl } = await start({ main: {} }, { other: [] });
  await expect(pawl.run(GO)).rejects.toThrow('There is no script for "main".');
});

test('what a script throws reaches the test unchanged', async () => {
  const error = new Error('Unexpected prompt.');
  const { pawl } = await start({ main: {} }, () => Promise.reject(error));
  await expect(pawl.run(GO)).rejects.toBe(error);
});

test('a function that returns no turn fails the test', async () => {
  const { pawl } = await start({ main: {} }, () => undefined);
  await expect(pawl.run(GO)).rejects.toThrow('The turn that the script gave main cannot be used.');
});

test.each([
  [[{ text: 'a' }, { txt: 'b' }], /at turn 2, .*"txt"/],
  [[{ calls: [{ name: 'door:open' }] }], /calls\.0\.tool/],
  [[{ error: 'boom' }], /rate_limited/],
  [[{ hang: true, text: 'a' }], /"text"/],
  [{ text: 'a' }, /must be a list of turns or a function/],
  [undefined, /must be a list of turns or a function/],
])('the script %j is refused at once', (script, message) => {
  expect(() => scriptedModel(script)).toThrow(message);
});
