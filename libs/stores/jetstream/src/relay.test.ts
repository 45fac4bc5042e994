import { randomBytes } from 'node:crypto';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect, headers } from '@nats-io/transport-node';
import { EMPTY_LOG } from '@pawl/ports';
import { startNats } from '@pawl/servers';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  bodies,
  bytes,
  collect,
  job,
  QUEUE,
  range,
  runRelay,
  take,
  text,
} from '../../../protocol/ports/src/contract.fixture.ts';
import { openJetStream } from './open.ts';

const LOG = 'run.order-1';
const direct = (name) => ({ ...job(name), direct: true });

/** A server, an operator's connection to it, and a way to start processes on it. */
async function mesh() {
  const server = await startNats();
  const nats = await connect({ servers: server.url });
  onTestFinished(() => nats.close().then(() => server.stop()));
  const manager = await jetstreamManager(nats);
  async function open() {
    const log = { info() {}, warn() {}, error() {} };
    const opened = await openJetStream({ url: server.url, replicas: 1, leaseSeconds: 30, log });
    onTestFinished(() => opened.broker.close());
    await opened.broker.opened;
    return opened;
  }
  const process = async () => (await open()).broker;
  async function reducer() {
    const broker = await process();
    await (await broker.relay.maintain())?.markRecovered();
    return broker;
  }
  const subjects = async () =>
    (await manager.streams.info('PAWL_JOURNAL', { subjects_filter: '>' })).state.subjects;
  return { nats, manager, open, process, reducer, subjects };
}

/** Commits one entry for each list of dispatches. */
async function commit(broker, log, ...entries) {
  let { head } = await broker.journal.read(log, EMPTY_LOG);
  for (const dispatches of entries)
    head = await broker.journal.commit(log, head, bytes(`${head.position + 1}`), dispatches);
  return head;
}

async function takeDirect(broker, count) {
  const source = broker.relay.directSource(QUEUE);
  const leases = [];
  while (leases.length < count)
    leases.push(...(await collect(source.pull(count - leases.length, AbortSignal.timeout(20_000)))));
  return leases;
}

test('what an entry sets going arrives although its writer is gone', async () => {
  const { process, reducer } = await mesh();
  const writer = await process();
  await commit(writer, LOG, [job('a'), job('b')]);
  await writer.close();

  const next = await reducer();
  onTestFinished(await runRelay(next));
  expect(bodies(await take(next, 2))).toEqual(['a', 'b']);
});

test('dispatches that are too large for a message arrive too', async () => {
  const broker = await (await mesh()).reducer();
  onTestFinished(await runRelay(broker));
  const jobs = range(8).map((n) => ({ ...job(`k${n}`), body: randomBytes(300_000) }));
  await commit(broker, LOG, jobs);
  const taken = await take(broker, 8);
  expect(taken.map((lease, n) => Buffer.compare(lease.job.body, jobs[n].body))).toEqual(Array(8).fill(0));
});

test('an entry that owes one direct job is that job, and still a part of its log', async () => {
  const { reducer, process, subjects } = await mesh();
  const broker = await reducer();
  const head = await commit(broker, LOG, [], [direct('a')], [direct('b'), job('c')], [direct('d')]);

  expect(await subjects()).toEqual({ 'pawl.journal.run.order-1': 2, 'pawl.journal.tool-orders.order-1': 2 });
  const worker = await process();
  expect(bodies(await takeDirect(worker, 2))).toEqual(['a', 'd']);
  const tail = await worker.journal.read(LOG, EMPTY_LOG);
  expect([tail.head, tail.entries.map(text)]).toEqual([head, ['1', '2', '3', '4']]);
  expect((await worker.journal.follow(0, 10)).entries.map(({ log }) => log)).toEqual(Array(4).fill(LOG));
});

test('of writers that race on different addresses, one wins', async () => {
  const { reducer, process } = await mesh();
  const writers = [await reducer(), await reducer(), await process()];
  const head = await commit(writers[0], LOG, []);
  const rivals = [[direct('a')], [{ ...direct('b'), queue: 'model.openai' }], [job('c')]];
  const heads = await Promise.all(
    writers.map(({ journal }, n) => journal.commit(LOG, head, bytes('x'), rivals[n])),
  );
  expect(heads.filter(Boolean)).toHaveLength(1);
});

test('a run whose id is that of another log leaves that log alone', async () => {
  const broker = await (await mesh()).reducer();
  await commit(broker, 'store.definitions', []);
  await commit(broker, 'run.definitions', [], [direct('a')], []);
  const positions = ['store.definitions', 'run.definitions'].map(
    async (log) => (await broker.journal.read(log, EMPTY_LOG)).head.position,
  );
  expect(await Promise.all(positions)).toEqual([1, 3]);
});

test('only a reducer writes to an address, since only it can create the consumer', async () => {
  const { process, subjects } = await mesh();
  await commit(await process(), LOG, [], [direct('a')]);
  expect(await subjects()).toEqual({ 'pawl.journal.run.order-1': 2 });
});

test('a backlog counts the direct jobs that are not done, and no history', async () => {
  const broker = await (await mesh()).reducer();
  const backlog = async () => (await broker.queues.backlogs([QUEUE])).get(QUEUE);
  await commit(broker, LOG, [], [direct('a')], [direct('b')]);
  expect(await backlog()).toEqual({ waiting: 2, inFlight: 0, oldestAt: expect.any(Number) });
  for (const lease of await takeDirect(broker, 2)) lease.ack();
  await expect.poll(backlog).toEqual({ waiting: 0, inFlight: 0 });
});

test('consumers that are lost resume from their floors', async () => {
  const { reducer, manager } = await mesh();
  const broker = await reducer();
  const stopRelay = await runRelay(broker);
  await commit(broker, LOG, [job('old')], [direct('done')]);
  for (const lease of [...(await take(broker, 1)), ...(await takeDirect(broker, 1))]) lease.ack();
  await stopRelay();
  const floors = () =>
    Promise.all(
      ['relay', 'tool-orders'].map(
        async (name) => (await manager.consumers.info('PAWL_JOURNAL', name)).ack_floor.stream_seq,
      ),
    );
  await expect.poll(floors).toEqual([1, 2]);
  await broker.relay.maintain();
  await commit(broker, LOG, [job('new')], [direct('waiting')]);
  for (const name of ['relay', 'tool-orders']) await manager.consumers.delete('PAWL_JOURNAL', name);

  const next = await reducer();
  onTestFinished(await runRelay(next));
  expect(bodies([...(await take(next, 1)), ...(await takeDirect(next, 1))])).toEqual(['new', 'waiting']);
});

test('a queue that is lost is made again, and reported until a reducer has made the loss good', async () => {
  const { reducer, manager } = await mesh();
  const { relay } = await reducer();
  expect(await relay.maintain()).toBeUndefined();
  await manager.streams.delete('PAWL_MODEL');

  const loss = await relay.maintain();
  expect([loss.affects('model.openai'), loss.affects('tool.orders')]).toEqual([true, false]);
  expect(await relay.maintain()).toBeDefined();
  await loss.markRecovered();
  expect(await relay.maintain()).toBeUndefined();
});

test('a log is not retired before the relay has passed it', async () => {
  const broker = await (await mesh()).reducer();
  const head = await commit(broker, LOG, [job('a')]);
  const retire = () => broker.journal.retire(LOG, head, bytes('notice'));
  await expect(retire()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  onTestFinished(await runRelay(broker));
  await expect.poll(retire).toBe(true);
});

test('a trim spares an entry that is still a job', async () => {
  const broker = await (await mesh()).reducer();
  onTestFinished(await runRelay(broker));
  const { sequence } = await commit(broker, LOG, [], [direct('a')], []);
  await vi.waitFor(() => broker.journal.trim(LOG, sequence, 0, new AbortController().signal), 20_000);
  expect(bodies(await takeDirect(broker, 1))).toEqual(['a']);
});

test('a long log is read in a few requests', async () => {
  const { reducer, process, nats } = await mesh();
  await commit(await reducer(), LOG, ...range(400).map((n) => (n % 2 ? [direct(`${n}`)] : [])));
  const reader = await process();
  let requests = 0;
  for (const subject of ['$JS.API.STREAM.MSG.GET.>', '$JS.API.DIRECT.GET.>'])
    nats.subscribe(subject, { callback: () => requests++ });
  await nats.flush();

  const { entries } = await reader.journal.read(LOG, EMPTY_LOG);
  await nats.flush();
  expect([entries.map(text), requests]).toEqual([range(400).map((n) => `${n + 1}`), 3]);
});

test('a log whose entries lie far apart is read without a search through those between them', async () => {
  const { reducer, process, nats } = await mesh();
  const { journal } = await reducer();
  const entry = Uint8Array.of(1);
  let head = EMPTY_LOG;
  for (const round of range(6)) {
    head = await journal.commit(LOG, head, entry, []);
    await Promise.all(range(300).map((n) => journal.commit(`run.other-${round}-${n}`, EMPTY_LOG, entry, [])));
  }
  const reader = await process();
  let searches = 0;
  nats.subscribe('$JS.API.DIRECT.GET.>', { callback: () => searches++ });
  await nats.flush();

  const { entries } = await reader.journal.read(LOG, EMPTY_LOG);
  await nats.flush();
  expect([entries.length, searches]).toEqual([6, 0]);
});

test('a journal of release 0.1.0 is upgraded in place, and that release can no longer write to it', async () => {
  const { manager, reducer, subjects } = await mesh();
  const js = manager.jetstream();
  await manager.streams.add({ name: 'PAWL_JOURNAL', subjects: ['pawl.journal.>'], description: 'old' });
  const appendAsOld = (position) => {
    const link = headers();
    link.set('Pawl-Position', `${position}`);
    link.set('Pawl-Previous', `${position - 1}`);
    return js.publish(`pawl.journal.${LOG}`, `${position}`, { headers: link, retries: 1 });
  };
  await appendAsOld(1);

  const broker = await reducer();
  await expect(appendAsOld(2)).rejects.toThrow();
  const { config } = await manager.streams.info('PAWL_JOURNAL');
  const reopening = manager.streams.update('PAWL_JOURNAL', {
    subjects: [...config.subjects, 'pawl.journal.>'],
  });
  await expect(reopening).rejects.toThrow('overlap');

  // The first new entry is where that release looks for the last one, so it never takes the run for an older one.
  await commit(broker, LOG, [direct('a')], [direct('b')]);
  expect(await subjects()).toEqual({ 'pawl.journal.run.order-1': 2, 'pawl.journal.tool-orders.order-1': 1 });
  expect((await broker.journal.read(LOG, EMPTY_LOG)).entries.map(text)).toEqual(['1', '2', '3']);
  expect((await manager.consumers.info('PAWL_JOURNAL', 'relay')).num_pending).toBe(1);
});

test("a process whose own clock is an hour ahead tells the server's time", async () => {
  const { open } = await mesh();
  const now = Date.now;
  const ahead = vi.spyOn(Date, 'now').mockImplementation(() => now() + 3_600_000);
  onTestFinished(() => ahead.mockRestore());
  const { clock } = await open();
  expect(Math.abs(clock.now() - now())).toBeLessThan(60_000);
});
