import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { freePort, startNats } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { brokerContract } from '../../../protocol/ports/src/broker-contract.fixture.ts';
import { openJetStream } from './open.ts';

const quiet = { info() {}, warn() {}, error() {} };
const open = (url, options = {}) =>
  openJetStream({ url, replicas: 1, leaseSeconds: 1, log: quiet, ...options });

async function opened(url, options?) {
  const jetStream = await open(url, options);
  onTestFinished(() => jetStream.broker.close());
  return jetStream;
}

async function server(options?) {
  const nats = await startNats(options);
  onTestFinished(() => nats.stop());
  return nats;
}

brokerContract('JetStream', async () => {
  const nats = await startNats();
  const reopen = async () => (await open(nats.url)).broker;
  return { broker: await reopen(), reopen, dispose: () => nats.stop() };
});

test('services that start together set up one set of streams, and share one consumer', async () => {
  const { url } = await server();
  const all = await Promise.all(Array.from({ length: 12 }, () => opened(url)));
  await Promise.all(all.map(({ broker }) => broker.opened));
  expect(new Set(await Promise.all(all.map(({ journalId }) => journalId()))).size).toBe(1);

  const jobs = all.map((_, n) => ({ kind: 'job', queue: 'tool.crm', key: `k${n}`, body: Uint8Array.of(n) }));
  await all[0].broker.dispatch(jobs);
  const taken = await Promise.all(
    all.map(async ({ broker }) => {
      for await (const lease of broker.queues.source('tool.crm').pull(1, new AbortController().signal)) {
        lease.ack();
        return lease.job.body[0];
      }
    }),
  );
  expect(new Set(taken).size).toBe(12);
});

test('a job whose lease lapsed while its process stood still is not taken on waking', async () => {
  const { broker } = await opened((await server()).url);
  await broker.opened;
  const source = broker.queues.source('tool.crm');
  const takeOne = async () => {
    for await (const lease of source.pull(1, new AbortController().signal)) return lease;
  };
  await broker.dispatch([{ kind: 'job', queue: 'tool.crm', key: 'k', body: Uint8Array.of(1) }]);
  (await takeOne()).release(1000);

  // The pull reaches the server, which answers it while this thread is blocked.
  const pulled = takeOne();
  await broker.queues.holds('tool.crm', 'k');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500);

  expect(await pulled).toBeUndefined();
  expect((await takeOne()).job.deliveries).toBe(3);
});

test('it waits for a server that is not there yet, and is not ready while the server is away', async () => {
  const port = await freePort();
  const { broker } = await opened(`nats://127.0.0.1:${port}`);
  expect(broker.isReady()).toBe(false);
  await expect(broker.dispatch([])).rejects.toMatchObject({ code: 'UNAVAILABLE' });

  const nats = await server({ port });
  await broker.opened;
  expect(broker.isReady()).toBe(true);

  await nats.kill();
  await expect.poll(() => broker.isReady()).toBe(false);
  await nats.restart();
  await expect.poll(() => broker.isReady()).toBe(true);
});

test('a stream that no server answers for, as during an election, is an outage', async () => {
  const { url } = await server();
  const { broker } = await opened(url);
  await broker.opened;
  const nats = await connect({ servers: url });
  onTestFinished(() => nats.close());
  await (await jetstreamManager(nats)).streams.delete('PAWL_TOOL');

  const job = { kind: 'job', queue: 'tool.crm', key: 'k', body: Uint8Array.of(1) };
  await expect(broker.dispatch([job])).rejects.toMatchObject({
    code: 'UNAVAILABLE',
    message: expect.stringContaining('no leader'),
  });
});

test('credentials in the URL are used, and wrong ones are refused without being repeated', async () => {
  const { port } = await server({ config: 'authorization { user: pawl, password: "p@ss" }' });
  const right = await opened(`nats://pawl:p%40ss@127.0.0.1:${port}`);
  await expect(right.broker.opened).resolves.toBeUndefined();

  const wrong = await opened(`nats://pawl:hunter2@127.0.0.1:${port}`);
  const error = await wrong.broker.opened.catch((thrown) => thrown);
  expect(error.message).toBe('NATS refused the credentials. Check PAWL_NATS_URL and PAWL_NATS_CREDS.');
});

test('replicas that the server cannot give safely are refused', async () => {
  const { broker } = await opened((await server()).url, { replicas: 3 });
  await expect(broker.opened).rejects.toMatchObject({
    code: 'INVALID_CONFIG',
    message: expect.stringContaining('streams.replicas'),
  });
});

test('a server with a small message limit is refused', async () => {
  const { broker } = await opened((await server({ config: 'max_payload: 64KB' })).url);
  await expect(broker.opened).rejects.toThrow('max_payload');
});

test('dropping a large dead letter frees its blob', async () => {
  const { url } = await server();
  const { broker } = await opened(url);
  await broker.opened;
  const nats = await connect({ servers: url });
  onTestFinished(() => nats.close());
  const stored = async () => (await (await jetstreamManager(nats)).streams.info('PAWL_BLOBS')).state.bytes;

  await broker.deadLetters.add({ source: 'agent.run', reason: 'Not JSON.', body: new Uint8Array(1_000_000) });
  expect(await stored()).toBeGreaterThan(1_000_000);
  await broker.deadLetters.drop((await broker.deadLetters.list({ limit: 1 })).items[0].id);
  expect(await stored()).toBe(0);
});

test('a job that is on its way when a pull stops still arrives, so that it can be handed back', async () => {
  const { url } = await server();
  const { broker } = await opened(url, { leaseSeconds: 600 });
  await broker.opened;
  const nats = await connect({ servers: url });
  onTestFinished(() => nats.close());
  const { consumers } = await jetstreamManager(nats);
  const stopping = new AbortController();
  const next = broker.queues.source('tool.crm').pull(5, stopping.signal).next();
  await expect.poll(async () => (await consumers.info('PAWL_TOOL', 'crm')).num_waiting).toBe(1);

  nats.publish('pawl.queue.tool.crm.k', 'job');
  await new Promise((sent) => setImmediate(sent));
  // The process stands still, so the job lies unread in its socket.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  stopping.abort();
  expect(Buffer.from((await next).value?.job.body ?? []).toString()).toBe('job');
});
