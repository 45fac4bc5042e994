import { expect, test } from 'vitest';
import { GO, start } from './agents.fixture.ts';
import { scriptedModel } from './index.ts';

const LONG = { text: 'word '.repeat(2000) };
const IN_CHAT = { ...GO, conversationId: 'chat' };

test('a script that knows nothing of compaction is asked only for its turns', async () => {
  const { pawl, model } = await start({ main: { contextTokens: 1000 } }, [LONG, { text: 'Bye.' }]);
  await pawl.run(IN_CHAT);
  expect((await pawl.run(IN_CHAT)).output).toEqual({ text: 'Bye.' });
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].messages[0].text).toContain('Earlier messages were summarised.');
});

test('a script can overflow the window, give the summary, and recall what it left out', async () => {
  const recall = { calls: [{ tool: 'pawl:recall', args: { ref: '1' } }] };
  const model = scriptedModel([LONG, { error: 'context_too_long' }, recall, { text: 'Bye.' }], {
    summaries: [{ text: 'They said go.' }],
  });
  const { pawl } = await start({ main: {} }, [], { model });
  await pawl.run(IN_CHAT);
  await pawl.run(IN_CHAT);

  const { tools, messages } = model.requests.at(-1);
  expect(model.requests[0].tools).toEqual([]);
  expect(tools.map(({ name }) => name)).toEqual(['pawl:recall']);
  expect(messages[0]).toEqual({ role: 'user', text: expect.stringContaining('They said go.') });
  expect(messages.at(-1)).toMatchObject({
    tool: 'pawl:recall',
    text: expect.stringContaining('"text":"Go."'),
  });
});

test("the calls of a connector's readOnly operation are left to the summary, and the others are listed", async () => {
  const operation = { description: 'Works the door.', run: () => 'fine' };
  const connectors = [
    { namespace: 'door', operations: { open: operation, look: { ...operation, readOnly: true } } },
  ];
  const { pawl, model } = await start(
    { main: { contextTokens: 1000, allowedToolNamespaces: ['door'] } },
    [{ calls: [{ tool: 'door:look' }, { tool: 'door:open' }] }, LONG, { text: 'Bye.' }],
    { connectors },
  );
  await pawl.run(IN_CHAT);
  await pawl.run(IN_CHAT);
  expect(model.requests[2].messages[0].text.match(/^- .*/gm)).toEqual(['- "door__open" {} completed "fine"']);
});
