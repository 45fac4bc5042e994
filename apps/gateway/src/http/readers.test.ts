import { once } from 'node:events';
import { get } from 'node:http';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { ManualClock, systemClock } from '@pawl/ports';
import { fastify } from 'fastify';
import { expect, onTestFinished, test } from 'vitest';
import { HTTP_LIMITS } from './limits.ts';
import { Readers } from './readers.ts';

const MIB = 1024 * 1024;
/** More than the buffers of a socket take. */
const ANSWER = 'a'.repeat(16 * MIB);

async function open(limits) {
  const server = fastify({ forceCloseConnections: true });
  new Readers(systemClock, { ...HTTP_LIMITS, ...limits }).watchResponses(server);
  const sent = [];
  server.get('/', (_request, reply) => (sent.push(reply.raw), ANSWER));
  onTestFinished(() => server.close());
  const url = await server.listen({ host: '127.0.0.1', port: 0 });
  const ask = async () => (await once(get(url), 'response'))[0].on('error', () => undefined);
  return { ask, sent };
}

test('a client that does not read a large answer is dropped', async () => {
  const { ask, sent } = await open({ stallMs: 50 });
  const response = await ask();
  await expect.poll(() => sent[0].destroyed).toBe(true);
  await expect(buffer(response)).rejects.toThrow('aborted');
});

test('when unread answers hold too much, the oldest goes, and those that were read count no more', async () => {
  const { ask, sent } = await open({ unreadBytes: 40 * MIB });
  const [oldest, second, third] = [await ask(), await ask(), await ask()];
  expect(sent.map(({ destroyed }) => destroyed)).toEqual([true, false, false]);
  await expect(buffer(oldest)).rejects.toThrow('aborted');

  expect((await buffer(third)).length).toBe(ANSWER.length);
  await expect.poll(() => sent[2].closed).toBe(true);
  await ask();
  expect((await buffer(second)).length).toBe(ANSWER.length);
});

test('a reader that waits for its next turn goes before a new one, and what it holds still counts', async () => {
  const clock = new ManualClock(0);
  const readers = new Readers(clock, { ...HTTP_LIMITS, unreadBytes: 100 * MIB });
  const responses = Array.from({ length: 5 }, () => Object.assign(new PassThrough(), { setTimeout() {} }));
  const [begun, second, third, fourth, fifth] = responses.map((response) => readers.of(response));
  await Promise.all([begun.awaitTurn(), second.awaitTurn()]);
  begun.hold(10 * MIB);
  const others = Promise.all([third.awaitTurn(), fourth.awaitTurn()]);
  clock.jumpTo(500);
  await others;

  const next = Promise.race([fifth.awaitTurn().then(() => 'new'), begun.awaitTurn().then(() => 'begun')]);
  third.hold(0);
  clock.jumpTo(500);
  expect(await next).toBe('begun');
  fourth.hold(95 * MIB);
  expect(responses.map(({ destroyed }) => destroyed)).toEqual([true, false, false, false, false]);
});
