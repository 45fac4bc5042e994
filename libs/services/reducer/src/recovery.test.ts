import { expect, test } from 'vitest';
import { openStore, spec, start } from '../../../runtime/src/core.fixture.ts';
import { Recovery } from './recovery.ts';
import { Reducer } from './reducer.ts';

test('a conversation goes on after the leave of its only run was lost with the queue', async () => {
  const { process, take, broker } = openStore();
  const core = process();
  await core.definitions.publish(spec(), { reactivate: true });
  const reducer = new Reducer(core);
  await reducer.starts.start(start('first', { conversationId: 'chat' }));
  await reducer.handle(await take('reducer.inputs'));
  await core.runs.apply('first', { type: 'cancel' });
  await take('reducer.inputs');

  const loss = {
    through: Infinity,
    affects: () => true,
    isRecovered: async () => false,
    async markRecovered() {},
  };
  await new Recovery(core, loss).run();

  expect(await broker.queues.holds('reducer.inputs', 'first.leave')).toBe(true);
  await reducer.handle(await take('reducer.inputs'));
  expect(await core.conversations.line('chat')).toEqual([]);
});
