import { expect, test } from 'vitest';
import { door, GO, start } from './agents.fixture.ts';

test('a conversation is read back, without the results that are too large for a page', async () => {
  const open = (size) => ({ tool: 'door:open', args: { size } });
  const connectors = [door(({ size }) => 'x'.repeat(size), { type: 'object' })];
  const script = [{ calls: [open(3_000_000), open(2_000_000), open(2)] }, { text: 'Done.' }];
  const { pawl } = await start({ main: { allowedToolNamespaces: ['door'] } }, script, { connectors });
  await pawl.run({ ...GO, conversationId: 'c' });

  const { items, next } = await pawl.conversation('c', { from: 'end', limit: 2 });
  expect(
    items[0].calls.map(({ status, args, result, abridged }) => [status, args.size, result?.length, abridged]),
  ).toEqual([
    ['completed', 3_000_000, 3_000_000, undefined],
    ['completed', 2_000_000, undefined, true],
    ['completed', 2, 2, undefined],
  ]);
  expect((await pawl.conversation('c', { cursor: next })).items).toMatchObject([
    { role: 'user', text: 'Go.', by: 'test' },
  ]);
  await expect(pawl.conversation('d')).rejects.toMatchObject({ code: 'CONVERSATION_NOT_FOUND' });
});
