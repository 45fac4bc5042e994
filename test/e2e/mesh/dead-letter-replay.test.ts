import { jetstream } from '@nats-io/jetstream';
import { connect, headers } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { flow, model, tag } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { wire } from '../../../libs/protocol/src/wire.ts';
import { folder } from '../cli/project.fixture.ts';
import { calling, DONE, shop, useWorld } from '../world.fixture.ts';
import { externalWorker, registerKit } from './external-worker.fixture.ts';

const world = useWorld('mesh');
const NOBODY_WAITED = 'No run that this caller may reach waits for the message.';
const json = (value) => Buffer.from(JSON.stringify(value));
let nats;

beforeAll(async () => {
  nats = await connect({ servers: world.nats.url });
  const receive = (id) => tag('receiveTask', { id, messageRef: 'message.paid' });
  await world.pawl.publish({
    file: 'twice.bpmn',
    source: model('twice', receive('one') + receive('two') + flow('one two')),
  });
});
afterAll(() => nats.close());

const letters = async () => (await world.pawl.deadLetters.list()).items;
const status = async (id) => (await world.pawl.runs.get(id).catch(() => ({}))).status;
const received = async (id) => world.events({ id }, 'signal.received');

function send(subject, body, contentType = 'application/json') {
  const sent = headers();
  sent.set('Content-Type', contentType);
  return jetstream(nats).publish(subject, body, { headers: sent });
}

/** Stores a letter as a worker does. Without an envelope, it is also what release 0.1.0 stored. */
async function bury(letter) {
  const { seq } = await send(
    'pawl.dead-letter',
    wire.DeadLetter.encode({ reason: 'It failed.', ...letter }).finish(),
  );
  return String(seq);
}

const intakeIsDone = () =>
  expect.poll(() => world.queue('intake')).toMatchObject({ waiting: 0, inFlight: 0 });

test("a caller's letter is replayed in its name and its encoding", async () => {
  await send(
    'process.cancel.till',
    wire.CancelRequest.encode({ id: 'early' }).finish(),
    'application/protobuf',
  );
  await expect.poll(letters).toMatchObject([{ source: 'process.cancel.till' }]);
  await send('process.start.till', json({ id: 'early', processRef: 'twice', variables: { key: 1 } }));
  await expect.poll(() => status('early')).toBe('waiting');

  const [{ id }] = await letters();
  expect(await world.pawl.deadLetters.replay(id)).toEqual({ id, outcome: 'sent' });
  await expect.poll(() => status('early')).toBe('cancelled');
  expect(await world.events({ id: 'early' }, 'run.cancelled')).toMatchObject([{ by: 'till' }]);
  expect(await letters()).toEqual([]);
});

test('a letter that fails again is a new letter, and the command goes on past one that it refuses', async () => {
  const forged = await bury({ source: 'pawl.timer.x', body: json({}) });
  await send('agent.run', Buffer.from('not JSON'));
  await expect.poll(letters).toHaveLength(2);
  const [, { id, reason }] = await letters();
  const { pawl } = await folder({ PAWL_URL: world.pawl.url });

  expect(await pawl('dead-letters', 'replay', forged, id)).toMatchObject({
    code: 1,
    stdout: `Dead letter ${id} is sent again.\n`,
    stderr: expect.stringContaining('is kept, and not replayed'),
  });
  await expect.poll(letters).toMatchObject([{ id: forged }, { source: 'agent.run', reason }]);
  for (const letter of await letters()) await world.pawl.deadLetters.drop(letter.id);
});

test('a message without an id is heard once, however often it is replayed', async () => {
  await send('process.start.till', json({ id: 'twice', processRef: 'twice', variables: { key: 2 } }));
  await expect.poll(() => status('twice')).toBe('waiting');
  const letter = {
    source: 'process.message.till',
    reason: NOBODY_WAITED,
    body: json({ name: 'paid', correlationKey: 2 }),
  };

  for (let n = 0; n < 2; n++) {
    await world.pawl.deadLetters.replay(await bury({ ...letter, envelope: { defaultId: 'PAWL_INTAKE-77' } }));
    await intakeIsDone();
  }
  expect([await status('twice'), (await received('twice')).length]).toEqual(['waiting', 1]);

  await world.pawl.deadLetters.replay(await bury(letter));
  await expect.poll(() => status('twice')).toBe('completed');
});

test('a start of release 0.1.0 is replayed in the encoding that it has, unless it has no id to be known by', async () => {
  const agentRef = await world.agent({}, [DONE]);
  const start = (id) => wire.StartRequest.encode({ id, agentRef, prompt: 'Go.' }).finish();
  const result = nats.subscribe('agent.result.till.old', { max: 1 });
  await world.pawl.deadLetters.replay(await bury({ source: 'agent.run.till', body: start('old') }));
  for await (const message of result)
    expect(message.headers.get('Content-Type')).toBe('application/protobuf');

  const id = await bury({ source: 'agent.run.till', body: start(undefined) });
  await expect(world.pawl.deadLetters.replay(id)).rejects.toMatchObject({
    code: 'DEAD_LETTER_NOT_REPLAYABLE',
  });
  await world.pawl.deadLetters.drop(id);
  expect(world.requests(agentRef)).toHaveLength(1);
});

test("an external worker gets a call again only while its run waits for that call's job", async () => {
  await registerKit(world, { pay: { description: 'Pays.', input: { type: 'object' } } });
  const worker = await externalWorker(world);
  const agent = await world.agent({ allowedToolNamespaces: ['kit'] }, [
    calling({ name: 'kit__pay', args: {} }),
    DONE,
  ]);
  const run = await world.begin(agent);
  const first = await worker.take();
  const replay = async () =>
    (await world.pawl.deadLetters.replay(await bury({ source: 'tool.kit', body: first.message.data })))
      .outcome;
  await first.message.ackAck();
  await expect.poll(first.isJobQueued).toBe(false);

  expect([await replay(), await replay()]).toEqual(['sent', 'obsolete']);
  const second = await worker.take();
  expect(second.toolCall.idempotencyKey).toBe(first.toolCall.idempotencyKey);
  await second.succeed('paid');
  await second.message.ackAck();
  expect(await replay()).toBe('obsolete');
  expect((await world.end(run)).status).toBe('completed');
});

test("a call that Pawl's own worker is making gets no second job", async () => {
  const release = world.hold('slow');
  const run = await world.begin(
    await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('slow')), DONE]),
  );
  await expect.poll(() => world.tags).toEqual(['slow']);
  const [, effectId] = world.calls[0].idempotencyKey.split('.');
  const body = wire.CallJob.encode({ runId: run.id, effectId, attempt: 1 }).finish();

  expect((await world.pawl.deadLetters.replay(await bury({ source: 'tool.shop', body }))).outcome).toBe(
    'obsolete',
  );
  release();
  await world.end(run);
  expect(world.tags).toEqual(['slow']);
});
