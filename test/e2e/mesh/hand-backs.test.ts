import { once } from 'node:events';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { openJetStream } from '@pawl/jetstream';
import { systemClock as clock } from '@pawl/ports';
import { Consumer } from '@pawl/runtime';
import { startNats } from '@pawl/servers';
import { Metrics } from '@pawl/telemetry';
import { Tally } from '../../../libs/runtime/src/jobs/holdings.ts';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { Postponed } from '../../../libs/runtime/src/jobs/postponed.ts';

const log = { info() {}, warn() {}, error() {} };
/** A job that waits for its lease to lapse outlasts the test. */
const leaseSeconds = 600;
const KEYS = ['a', 'b', 'c', 'd'];

let server;
beforeAll(async () => (server = await startNats()));
afterAll(() => server.stop());

/** The only process on a queue. It has slots to spare, so a pull is open when it stops. */
async function serve(queue, handle) {
  const { broker } = await openJetStream({ url: server.url, replicas: 1, leaseSeconds, log });
  onTestFinished(() => broker.close());
  await broker.opened;
  const seen = [];
  const consumer = new Consumer(
    { broker, clock, log, settings: { leaseSeconds }, metrics: new Metrics(), readAhead: new Tally() },
    { sources: [broker.queues.source(queue)], slots: 16 },
    (job, signal) => (seen.push(`${Buffer.from(job.body)}${job.deliveries}`), handle(signal)),
  );
  onTestFinished(() => consumer.stop(0));
  return { broker, consumer, seen };
}

const working = (signal) => once(signal, 'abort').then(() => signal.throwIfAborted());
const waiting = () => Promise.reject(new Postponed({ over: (signal) => once(signal, 'abort'), leave() {} }));

test.each([
  ['at work', 'tool.working', working],
  ['waiting their turn', 'tool.waiting', waiting],
])('the jobs that are %s at a stop go to the next process at once, and once', async (_, queue, handle) => {
  const first = await serve(queue, handle);
  await first.broker.dispatch(KEYS.map((key) => ({ kind: 'job', queue, key, body: Buffer.from(key) })));
  await expect.poll(() => first.seen).toHaveLength(KEYS.length);
  await first.consumer.stop(0);
  await first.broker.close();

  const next = await serve(queue, async () => undefined);
  await expect.poll(() => next.seen.toSorted()).toEqual(KEYS.map((key) => `${key}2`));
});

test('so does a job that arrives as the process stops', async () => {
  const queue = 'tool.late';
  const first = await serve(queue, working);
  const nats = await connect({ servers: server.url });
  onTestFinished(() => nats.close());
  const { consumers } = await jetstreamManager(nats);
  await expect.poll(async () => (await consumers.info('PAWL_TOOL', 'late')).num_waiting).toBe(1);

  nats.publish(`pawl.queue.${queue}.a`, 'a');
  await new Promise((sent) => setImmediate(sent));
  // The process stands still, so the job lies unread in its socket.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  await first.consumer.stop(0);
  await first.broker.close();

  const next = await serve(queue, async () => undefined);
  await expect.poll(() => next.seen).toEqual(['a2']);
});
