import { expect, test } from 'vitest';
import { GATED, GO, OPEN, start } from './agents.fixture.ts';

const CHAT = { ...GO, conversationId: 'c' };

test("a conversation's next message answers a sub-agent's question", async () => {
  const { pawl, model } = await start(
    { main: { subAgents: ['helper'] }, helper: { askUser: true } },
    {
      main: [{ calls: [{ tool: 'agent:helper', args: { prompt: 'Find out.' } }] }, { text: 'Blue it is.' }],
      helper: [{ calls: [{ tool: 'pawl:ask', args: { question: 'Which?' } }] }, { text: 'Blue.' }],
    },
  );
  const { id } = await pawl.run(CHAT);
  expect(await pawl.run({ ...CHAT, id: 'answer', prompt: 'Blue' })).toMatchObject({
    id,
    status: 'completed',
  });
  expect(await pawl.get('answer')).toMatchObject({ answeredBy: id, output: { text: 'Blue it is.' } });
  expect(model.requests[2].messages.at(-1).text).toContain('Blue');
});

test('a skipped message gives the run in progress, and one that interrupts ends it', async () => {
  const { pawl } = await start({ main: GATED }, [OPEN, { text: 'Stopped.' }]);
  const { id } = await pawl.run(CHAT);
  expect(await pawl.run({ ...CHAT, whenBusy: 'skip' })).toMatchObject({ id, status: 'waiting' });
  expect((await pawl.run({ ...CHAT, whenBusy: 'interrupt' })).output).toEqual({ text: 'Stopped.' });
  expect((await pawl.get(id)).status).toBe('cancelled');
});
