import 'reflect-metadata';
import { once } from 'node:events';
import { get } from 'node:http';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { fastify } from 'fastify';
import { expect, onTestFinished, test } from 'vitest';
import { EventStreams } from './event-stream.ts';
import { HTTP_LIMITS } from './limits.ts';
import { Readers } from './readers.ts';

/** Opens a stream of the events, and reads none of it. `tick` is the clock's next callback. */
async function open(events, limits = {}) {
  const stream = {};
  const clock = {
    after(_ms, callback) {
      stream.tick = callback;
      return () => delete stream.tick;
    },
  };
  const server = fastify({ forceCloseConnections: true });
  server.get('/', (_request, reply) => {
    stream.sent = reply.raw;
    stream.done = new EventStreams(
      { clock },
      { identify: async () => undefined },
      new Readers(clock, { ...HTTP_LIMITS, ...limits }),
    ).send(reply, events, ({ seq }) => seq);
  });
  onTestFinished(() => server.close());
  [stream.received] = await once(get(await server.listen({ host: '127.0.0.1', port: 0 })), 'response');
  return stream;
}

test('a quiet stream sends comments, and stops when it ends', async () => {
  let end;
  const stream = await open(async function* () {
    yield await new Promise((resolve) => (end = resolve));
  });
  stream.tick();
  end({ seq: 1 });
  expect(await text(stream.received)).toBe(': keep-alive\n\nid: 1\ndata: {"seq":1}\n\n');
  expect(stream.tick).toBeUndefined();
});

test('a client that does not read holds the events back, until it hangs up', async () => {
  const count = 200;
  let taken = 0;
  const stream = await open(async function* () {
    while (taken < count) yield { seq: ++taken, data: 'a'.repeat(1024 * 1024) };
  });
  await expect.poll(() => stream.sent.writableNeedDrain).toBe(true);
  stream.received.destroy();
  await stream.done;
  expect(taken).toBeLessThan(count);
});

test('a client that stops reading is dropped, and one with nothing to read is not', async () => {
  let resume;
  const stream = await open(
    async function* () {
      await new Promise((resolve) => (resume = resolve));
      for (let seq = 1; ; seq++) yield { seq, data: 'a'.repeat(1024 * 1024) };
    },
    { stallMs: 50 },
  );
  stream.received.on('error', () => undefined);
  const idle = once(stream.sent, 'timeout');
  stream.tick();
  await idle;
  expect(stream.sent.destroyed).toBe(false);
  resume();
  await stream.done;
  expect(stream.sent.destroyed).toBe(true);
});

test('a stream past the limit is refused, until another has ended', async () => {
  const clock = { after: () => () => undefined };
  const streams = new EventStreams({ clock }, {}, new Readers(clock));
  const ends = [];
  function send() {
    const raw = Object.assign(new PassThrough(), { setTimeout() {}, writeHead() {}, flushHeaders() {} });
    return streams.send({ hijack: () => ({ raw }) }, async function* () {
      yield await new Promise((resolve) => ends.push(resolve));
    });
  }
  const [first] = Array.from({ length: HTTP_LIMITS.openStreams }, send);
  await expect(send()).rejects.toMatchObject({
    code: 'UNAVAILABLE',
    message: expect.stringContaining('10000 streams'),
  });
  ends[0]({});
  await first;
  void send();
  expect(ends).toHaveLength(HTTP_LIMITS.openStreams + 1);
});
