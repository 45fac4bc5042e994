import { cancelSubject, jsonBytes, startSubject } from '@pawl/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore, spec } from '../../../runtime/src/core.fixture.ts';
import { Intake } from './intake.ts';
import { IntakeIndex } from './intake-index.ts';
import { Reducer } from './reducer.ts';

test('a cancel that overtakes the starts of a conversation leaves them in their order', async () => {
  const { broker, process } = openStore();
  const core = process();
  await core.definitions.publish(spec(), { reactivate: true });
  const start = (id) => [
    startSubject('agent:run'),
    { id, conversationId: 'chat', agentRef: 'a', prompt: 'Go.' },
  ];
  const messages = [start('one'), start('two'), [cancelSubject('agent:run'), { id: 'two' }]].map(
    ([subject, body], n) => ({ subject, body: jsonBytes(body), protobuf: false, sequence: n + 1, at: n }),
  );
  const callers = {
    intake: { name: 'intake' },
    before: ({ sequence }, after) => messages.slice(after, sequence - 1),
  };

  await new Intake(core, callers, new Reducer(core).starts).handle({ ...messages[2], deliveries: 1 });

  const hasTurn = (id) => broker.queues.holds('reducer.inputs', `${id}.conversation.1.settle`);
  expect([await hasTurn('one'), await hasTurn('two')]).toEqual([true, false]);
  expect((await core.runs.load('two')).end.type).toBe('run.cancelled');
});

test('a long backlog is read once, however often a late message looks for earlier starts', async () => {
  const messages = Array.from({ length: 21_000 }, (_, n) => ({ sequence: n + 1, at: n }));
  let reads = 0;
  const callers = {
    *before({ sequence }, after) {
      reads += sequence - 1 - after;
      yield* messages.slice(after, sequence - 1);
    },
  };
  const index = new IntakeIndex(callers, ({ sequence }) => ({ id: `${sequence}` }));
  for (let n = 0; n < 3; n++) await index.before(messages.at(-1), () => false).next();
  expect(reads).toBe(messages.length - 1);
});

test('a start is decoded once, to be scheduled and to be handled', async () => {
  const core = openStore().process();
  await core.definitions.publish(spec(), { reactivate: true });
  const text = JSON.stringify({ id: 'r', agentRef: 'a', prompt: 'Go.', priority: 'low' });
  const job = {
    subject: startSubject('agent:run'),
    body: Buffer.from(text),
    protobuf: false,
    sequence: 1,
    at: 0,
    deliveries: 1,
  };
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  const intake = new Intake(core, { intake: { name: 'intake' } }, new Reducer(core).starts);

  expect(intake.feed.schedulingOf(job)).toMatchObject({ priority: 'low' });
  await intake.handle(job);
  expect((await core.runs.load('r')).start.priority).toBe('low');
  expect(parse.mock.calls.filter(([json]) => json === text)).toHaveLength(1);
});
