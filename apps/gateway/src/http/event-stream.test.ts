import 'reflect-metadata';
import { once } from 'node:events';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { fastify } from 'fastify';
import { expect, onTestFinished, test } from 'vitest';
import { EventStreams } from './event-stream.ts';

/** Opens a stream of the events, and reads none of it. `tick` is the clock's next callback. */
async function open(events) {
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
    stream.done = new EventStreams({ clock }, { identify: async () => undefined }).send(
      reply,
      events,
      ({ seq }) => seq,
    );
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
