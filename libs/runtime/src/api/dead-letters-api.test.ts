import { Unavailable } from '@pawl/ports';
import { decodeTaskEvent } from '@pawl/protocol';
import { expect, test, vi } from 'vitest';
import { openStore } from '../core.fixture.ts';
import { DeadLettersApi } from './dead-letters-api.ts';

async function withLetter(source, body) {
  const store = openStore();
  await store.broker.deadLetters.add({ source, reason: 'It failed.', body });
  const core = store.process();
  return { ...store, core, api: new DeadLettersApi(core), left: () => store.broker.deadLetters.count() };
}

test('a letter goes back to its queue as it was, once, even if it is asked for twice at a time', async () => {
  const body = Uint8Array.of(1, 2, 3);
  const { api, left, take } = await withLetter('reducer.inputs', body);
  expect(await Promise.allSettled([api.replay('1'), api.replay('1')])).toMatchObject([
    { value: { id: '1', outcome: 'sent' } },
    { reason: { code: 'DEAD_LETTER_NOT_FOUND' } },
  ]);
  expect([(await take('reducer.inputs')).body, await left()]).toEqual([body, 0]);
});

test('a letter is kept if its queue cannot be reached', async () => {
  const { api, broker, left } = await withLetter('inbox.events', Uint8Array.of(1));
  vi.spyOn(broker, 'dispatch').mockRejectedValueOnce(new Unavailable('Away.'));
  await expect(api.replay('1')).rejects.toThrow('Away.');
  expect(await left()).toBe(1);
});

test("an event that a webhook never took is that webhook's job again, under the same id", async () => {
  const event = { id: 'r.7', type: 'task.opened', at: '2027-01-01T00:00:00.000Z', task: { runId: 'r' } };
  const { api, core, take } = await withLetter('inbox.webhook-0a1b', Buffer.from(JSON.stringify(event)));
  await api.replay('1');
  expect(await decodeTaskEvent(core.values, (await take('inbox.webhook-0a1b')).body)).toEqual(event);
});

test.each(['', 'reducer.relay', 'tool.a.b', 'tool.*', 'tool.a b', 'agent.run'])(
  'a letter from %j is kept, since this host has no such source',
  async (source) => {
    const { api, left } = await withLetter(source, Uint8Array.of(1));
    await expect(api.replay('1')).rejects.toMatchObject({ code: 'DEAD_LETTER_NOT_REPLAYABLE' });
    expect(await left()).toBe(1);
  },
);
