import { connect } from '@nats-io/transport-node';
import { EMPTY_LOG } from '@pawl/ports';
import { startNats } from '@pawl/servers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bytes, range, text } from '../../../protocol/ports/src/contract.fixture.ts';
import { openJetStream } from './open.ts';

let server, nats, broker;
beforeAll(async () => {
  server = await startNats();
  nats = await connect({ servers: server.url });
  const log = { info() {}, warn() {}, error() {} };
  ({ broker } = await openJetStream({ url: server.url, replicas: 1, leaseSeconds: 30, log }));
  await broker.opened;
});
afterAll(async () => {
  await Promise.all([broker.close(), nats.close()]);
  await server.stop();
});

const numbers = (first, last) => range(last - first + 1).map((n) => `${first + n}`);

/** Adds entries that lie side by side, each of which holds its position. */
async function append(log, count, head = EMPTY_LOG) {
  for (let n = 0; n < count; n++)
    head = await broker.journal.commit(log, head, bytes(`${head.position + 1}`), []);
  return head;
}

let others = 0;
async function addOtherLogs(count) {
  await Promise.all(range(count).map(() => append(`run.other-${others++}`, 1)));
}

/** What a read gives, and how many batches and single messages it asks for. */
async function counted(read) {
  const subscriptions = ['DIRECT.GET', 'STREAM.MSG.GET'].map((api) =>
    nats.subscribe(`$JS.API.${api}.PAWL_JOURNAL`),
  );
  await nats.flush();
  const entries = (await read())?.map(text);
  await nats.flush();
  const [batches, singles] = subscriptions.map((each) => each.getReceived());
  for (const each of subscriptions) each.unsubscribe();
  return { entries, batches, singles };
}

const read = (log, after = EMPTY_LOG) => counted(async () => (await broker.journal.read(log, after)).entries);
const readFirst = (log, count) => counted(() => broker.journal.readFirst(log, count));

test('a close pair at the end of a sparse log starts no search, from either end', async () => {
  const log = 'run.sparse-1';
  const first = await append(log, 1);
  await addOtherLogs(2500);
  await append(log, 7, first);

  expect(await read(log)).toMatchObject({ entries: numbers(1, 8), batches: 0 });
  expect(await read(log, first)).toMatchObject({ entries: numbers(2, 8), batches: 0 });
  expect(await readFirst(log, 2)).toMatchObject({ entries: undefined, batches: 0 });
});

test('the entries before a long wait come in one batch', async () => {
  const log = 'run.waited-1';
  const head = await append(log, 8);
  await addOtherLogs(3000);
  await append(log, 2, head);

  expect(await read(log)).toEqual({ entries: numbers(1, 10), batches: 1, singles: 4 });
});

test('a dense log that the stream has left far behind is searched only from its front', async () => {
  const log = 'run.old-1';
  const first = await append(log, 1);
  await append(log, 7, first);
  expect(await read(log, first)).toEqual({ entries: numbers(2, 8), batches: 1, singles: 1 });
  await addOtherLogs(2000);

  expect(await read(log, first)).toMatchObject({ entries: numbers(2, 8), batches: 0 });
  expect(await read(log)).toEqual({ entries: numbers(1, 8), batches: 1, singles: 2 });
  expect(await readFirst(log, 2)).toMatchObject({ entries: numbers(1, 2), batches: 1 });
});

test('a log that is longer than a batch comes in several', async () => {
  const log = 'run.long-1';
  await append(log, 2100);

  expect(await read(log)).toEqual({ entries: numbers(1, 2100), batches: 2, singles: 2 });
});
