import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { EMPTY_LOG } from '@pawl/ports';
import { startNats } from '@pawl/servers';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { runRelay, waitingForRelay, watchTimers } from '../../../protocol/ports/src/contract.fixture.ts';
import { openJetStream } from './open.ts';

const ACCOUNT = `authorization { users: [
  { user: pawl, password: pawl }
  { user: billing, password: billing, permissions: { publish: ["agent.run.billing"] } }
] }`;
const NEVER = new AbortController().signal;
const log = { info() {}, warn() {}, error() {} };
const bytes = (text) => new TextEncoder().encode(text);
const text = (body) => Buffer.from(body).toString();

async function collect(items, most = Infinity) {
  const all = [];
  for await (const item of items) if (all.push(item) === most) break;
  return all;
}

let server, broker, callers, operator, billing, streams;
const open = async () => {
  const opened = await openJetStream({
    url: `nats://pawl:pawl@127.0.0.1:${server.port}`,
    replicas: 1,
    leaseSeconds: 1,
    log,
  });
  await opened.broker.opened;
  return opened;
};
beforeAll(async () => {
  server = await startNats({ config: ACCOUNT });
  ({ broker, callers } = await open());
  [operator, billing] = await Promise.all(
    ['pawl', 'billing'].map((user) => connect({ servers: server.url, user, pass: user })),
  );
  ({ streams } = await jetstreamManager(operator));
});
afterAll(async () => {
  await Promise.all([broker.close(), operator.close(), billing.close()]);
  await server.stop();
});

/** Has JetStream's acknowledgement of a start sent to a subject that the caller may not publish to. */
async function misdirect(reply) {
  const heard = operator.subscribe(reply, { max: 1 });
  await operator.flush();
  billing.publish('agent.run.billing', '{}', { reply });
  await heard[Symbol.asyncIterator]().next();
  // A stream takes its messages in order, so this refusal comes after it has dealt with the acknowledgement.
  if (!reply.startsWith('pawl.signal.'))
    await (
      await jetstreamManager(operator)
    )
      .jetstream()
      .publish(reply, '', { expect: { lastSequence: 2 ** 40 } })
      .catch(() => undefined);
}

test('a journal reads, grows, is followed and expires as if no acknowledgement had landed in it', async () => {
  onTestFinished(await runRelay(broker));
  const { journal } = waitingForRelay(broker);
  const [name, subject] = ['store.definitions', 'pawl.journal.v2.store.definitions'];
  await misdirect(subject);
  expect(await journal.read(name, EMPTY_LOG)).toEqual({ entries: [], head: EMPTY_LOG, restarted: false });
  const first = await journal.commit(name, EMPTY_LOG, bytes('one'), []);
  await misdirect(subject);
  await misdirect(subject);
  expect(await journal.read(name, first)).toEqual({ entries: [], head: first, restarted: false });

  const racing = await Promise.all([1, 2, 3].map(() => journal.commit(name, first, bytes('two'), [])));
  expect(racing.filter(Boolean)).toHaveLength(1);
  await misdirect(subject);
  expect(await journal.commit(name, first, bytes('stale'), [])).toBeUndefined();
  const { entries, head } = await journal.read(name, EMPTY_LOG);
  expect(entries.map(text)).toEqual(['one', 'two']);
  expect(await journal.follow(first.sequence, 1)).toMatchObject({ entries: [{ sequence: head.sequence }] });
  expect(await journal.follow(head.sequence, 1)).toEqual({ entries: [], cursor: head.sequence, done: true });

  expect(await journal.retire(name, head, bytes('notice'))).toBe(true);
  await misdirect(subject);
  await journal.erase(name, NEVER);
  expect((await journal.follow(0, 100)).entries.map(({ entry }) => text(entry))).toEqual(['notice']);
});

test('an acknowledgement is no job, and does not keep a job from its key', async () => {
  await misdirect('pawl.queue.tool.crm.other');
  await misdirect('pawl.queue.tool.crm.k');
  expect(await broker.queues.holds('tool.crm', 'k')).toBe(false);
  await broker.dispatch([{ kind: 'job', queue: 'tool.crm', key: 'k', body: bytes('job') }]);

  expect((await collect(broker.queues.find('tool.crm', '*'))).map(({ body }) => text(body))).toEqual(['job']);
  const taken = await collect(broker.queues.source('tool.crm').pull(2, NEVER), 1);
  expect(taken.map(({ job }) => text(job.body))).toEqual(['job']);
});

test('an acknowledgement does not replace a timer, and nothing is left once the timer is withdrawn', async () => {
  await broker.dispatch([{ kind: 'timer', key: 'deadline', dueAt: 5 }]);
  await misdirect('pawl.timer.deadline');

  await expect.poll(watchTimers(broker).armed).toEqual({ deadline: 5 });
  await broker.dispatch([{ kind: 'timer', key: 'deadline' }]);
  await expect.poll(async () => (await streams.info('PAWL_TIMERS')).state.messages).toBe(0);
});

test('an acknowledgement does not replace a part of a large value, which may itself look like one', async () => {
  const content = '{"stream":"PAWL_INTAKE", "seq":999}';
  await broker.blobs.put('r1.hash', bytes(content));
  await broker.blobs.put('r1.hash', bytes(content));
  expect((await streams.info('PAWL_BLOBS')).state.messages).toBe(2);
  await misdirect('pawl.blob.r1.hash.0');
  await misdirect('pawl.blob.r1.hash.chunks');
  expect(text(await broker.blobs.get('r1.hash'))).toBe(content);

  await broker.journal.retire('run.r1', EMPTY_LOG, bytes('notice'));
  await broker.journal.erase('run.r1', NEVER);
  expect((await streams.info('PAWL_BLOBS')).state.messages).toBe(0);
});

test("an acknowledgement is no result, and does not replace another caller's", async () => {
  const [to, subject] = [
    { type: 'agent:run', id: 's1', reply: { caller: 'sales' } },
    'agent.result.sales.s1',
  ];
  await misdirect(subject);
  expect(await callers.hasAnswered(to)).toBe(false);
  await broker.dispatch([await callers.resultReply(to, { id: 's1', status: 'completed' })]);
  await misdirect(subject);

  expect((await streams.getMessage('PAWL_RESULTS', { last_by_subj: subject })).json().status).toBe(
    'completed',
  );
});

test('an acknowledgement is no dead letter, no signal and no start', async () => {
  await misdirect('pawl.dead-letter');
  await broker.deadLetters.add({ source: 'agent.run', reason: 'Not JSON.', body: bytes('x') });
  expect((await broker.deadLetters.list({ limit: 5 })).items).toMatchObject([{ reason: 'Not JSON.' }]);
  expect(await broker.deadLetters.count()).toBe(1);

  const heard = [];
  broker.listen('abort', (body) => heard.push(text(body)));
  await broker.deadLetters.count();
  await misdirect('pawl.signal.abort');
  await broker.dispatch([{ kind: 'signal', topic: 'abort', body: bytes('real') }]);
  await expect.poll(() => heard).toEqual(['real']);

  await misdirect('agent.run.sales');
  const starts = await collect(callers.before({ sequence: Infinity }));
  expect(new Set(starts.map(({ subject }) => subject))).toEqual(new Set(['agent.run.billing']));
});

test('streams that let any message replace the last are mended at start-up', async () => {
  for (const name of ['PAWL_TIMERS', 'PAWL_BLOBS']) await streams.update(name, { max_msgs_per_subject: 1 });
  await streams.update('PAWL_RESULTS', { discard: 'old', discard_new_per_subject: false });

  await (await open()).broker.close();

  for (const name of ['PAWL_TIMERS', 'PAWL_BLOBS'])
    expect((await streams.info(name)).config.max_msgs_per_subject).toBe(-1);
  expect((await streams.info('PAWL_RESULTS')).config.discard_new_per_subject).toBe(true);
});
