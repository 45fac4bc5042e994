import 'reflect-metadata';
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Ctx, Payload } from '@nestjs/microservices';
import { Unreadable } from '@pawl/protocol';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../../runtime/src/core.fixture.ts';
import { OnJob } from './on-job.ts';
import { QueueTransport } from './queue-transport.ts';

/** A Nest application whose one handler takes the jobs of `tool.a` and `tool.b`, two at a time. */
async function serve(handle) {
  const store = openStore();
  class Jobs {
    onJob(job, { stopping }) {
      return handle(job, stopping);
    }
  }
  Payload()(Jobs.prototype, 'onJob', 0);
  Ctx()(Jobs.prototype, 'onJob', 1);
  OnJob('tool')(Jobs.prototype, 'onJob', Object.getOwnPropertyDescriptor(Jobs.prototype, 'onJob'));
  Controller()(Jobs);
  class App {}
  Module({ controllers: [Jobs] })(App);

  const sources = ['tool.a', 'tool.b'].map((queue) => store.broker.queues.source(queue));
  const core = store.process();
  const strategy = new QueueTransport(core, new Map([['tool.call', { sources, slots: 2 }]]));
  const app = await NestFactory.createMicroservice(App, { strategy, logger: false });
  onTestFinished(() => app.close());
  await app.listen();
  return {
    ...store,
    strategy,
    metrics: core.metrics,
    send: (key = 'k', queue = 'tool.a') =>
      store.broker.dispatch([{ kind: 'job', queue, key, body: Buffer.from(key) }]),
    queued: (key = 'k') => store.broker.queues.holds('tool.a', key),
  };
}

test('a job whose handler throws is delivered again, and acknowledged once it succeeds', async () => {
  const handle = vi.fn().mockRejectedValueOnce(new Error('Not now.')).mockResolvedValue(undefined);
  const { metrics, send, queued, warnings } = await serve(handle);
  await send();
  await expect.poll(queued).toBe(false);
  expect([handle.mock.calls.map(([job]) => job.deliveries), warnings]).toEqual([[1, 2], ['Not now.']]);
  expect((await metrics.redeliveries.reading.get()).values).toEqual([
    { labels: { queue: 'tool.a' }, value: 1 },
  ]);
});

test('a job that cannot be read becomes a dead letter', async () => {
  const { send, queued, broker } = await serve(() => Promise.reject(new Unreadable('Gibberish.')));
  await send();
  await expect.poll(queued).toBe(false);
  const { items: letters } = await broker.deadLetters.list({ limit: 5 });
  expect(letters).toMatchObject([{ source: 'tool.a', reason: 'Gibberish.' }]);
});

test('no more jobs of a queue run at once than there are slots', async () => {
  const running = [];
  let [most, finished] = [0, 0];
  const { send } = await serve(
    () => new Promise((resolve) => (most = Math.max(most, running.push(resolve)))),
  );
  await Promise.all(['1', '2', '3', '4', '5', '6'].map((key) => send(key)));
  for (; finished < 6; finished++) {
    await expect.poll(() => running.length).toBeGreaterThan(0);
    running.shift()();
  }
  expect(most).toBe(2);
});

test('closing lets a job finish within the grace period', async () => {
  let finish;
  const { send, queued, strategy } = await serve(() => new Promise((resolve) => (finish = resolve)));
  await send();
  await expect.poll(() => finish).toBeDefined();
  const closed = strategy.close(60_000);
  finish();
  await closed;
  await expect.poll(queued).toBe(false);
});

test('closing aborts and hands back a job that outlasts the grace period', async () => {
  const handle = vi.fn((_, signal) => new Promise((_, reject) => signal.addEventListener('abort', reject)));
  const { send, take, strategy, warnings } = await serve(handle);
  await send();
  await expect.poll(() => handle.mock.calls).toHaveLength(1);
  await strategy.close(1);
  expect([(await take('tool.a')).deliveries, warnings]).toEqual([2, []]);
});
