import { once } from 'node:events';
import { createServer } from 'node:http';
import { LIMITS } from '@pawl/kernel';
import { ManualClock } from '@pawl/ports';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createProvider } from './index.ts';
import { CALL, FORMATS, serve, TARGETS, user } from './provider.fixture.ts';

const MINUTE = 60_000;

/** For each format: what keeps a connection open, a piece of reasoning, and a piece of text. */
const EVENTS = {
  anthropic: [
    { type: 'ping' },
    { type: 'content_block_delta', index: 0, delta: { thinking: 'Hm.' } },
    { type: 'content_block_delta', index: 1, delta: { text: 'a' } },
  ],
  responses: [
    { type: 'keepalive', sequence_number: 1 },
    { type: 'response.reasoning_summary_text.delta', delta: 'Hm.' },
    { type: 'response.output_text.delta', delta: 'a' },
  ],
  chat: [
    { choices: [{ delta: { role: 'assistant', content: '' } }] },
    { choices: [{ delta: { reasoning_content: 'Hm.' } }] },
    { choices: [{ delta: { content: 'a' } }] },
  ],
  gemini: [
    { candidates: [{ content: { parts: [{ text: '' }] } }] },
    { candidates: [{ content: { parts: [{ text: 'Hm.', thought: true }] } }] },
    { candidates: [{ content: { parts: [{ text: 'a' }] } }] },
  ],
};

/** Begins a turn on a server that sends only what the test tells it to. */
async function begin(format, { streamed = true, attempt = 1 } = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const clock = new ManualClock(0);
  const turn = { heard: 0, timersSet: 0 };
  const counting = { now: () => clock.now(), after: (...args) => (turn.timersSet++, clock.after(...args)) };
  const target = { ...TARGETS[format], baseURL: `http://127.0.0.1:${server.address().port}` };
  const outcome = createProvider({}, counting).generate(
    { target, system: '', tools: [], messages: [user('Go.')] },
    { signal: new AbortController().signal, attempt, onText: streamed ? () => turn.heard++ : undefined },
  );
  const [, response] = await once(server, 'request');
  response.writeHead(200, { 'content-type': streamed ? 'text/event-stream' : 'application/json' });
  return Object.assign(turn, {
    outcome,
    closed: once(response, 'close'),
    pass: (minutes) => clock.jumpTo(clock.now() + minutes * MINUTE),
    write: (text) => response.write(text),
    send: (event) => response.write(`: alive\n\ndata: ${JSON.stringify(event)}\n\n`),
  });
}

const timeout = (words) => ({
  error: { reason: 'unavailable', message: expect.stringContaining(words) },
  retry: 'transient',
});

describe.each(FORMATS)('%s', (format) => {
  const [keepAlive, reasoning, text] = EVENTS[format];

  test('a stream of nothing but keep-alives is given up after ten minutes, and its connection closed', async () => {
    const turn = await begin(format);
    turn.send(keepAlive);
    turn.send(keepAlive);
    turn.send(text);
    await expect.poll(() => turn.heard).toBe(1);
    // One for the whole attempt, one for its first silence, and one for the silence after the text.
    expect(turn.timersSet).toBe(3);
    turn.pass(10);
    expect(await turn.outcome).toMatchObject(timeout('wrote nothing for 600 s'));
    await turn.closed;
  });

  test('a model that goes on reasoning has an hour, and is charged for it', async () => {
    const turn = await begin(format);
    for (let round = 1; round <= 7; round++) {
      turn.send(reasoning);
      await expect.poll(() => turn.timersSet).toBe(2 + round);
      turn.pass(9);
    }
    expect(await turn.outcome).toMatchObject({
      ...timeout('did not end within 3600 s'),
      usage: { estimated: true },
    });
  });

  test('a turn may have 10,000 calls, and no more', async () => {
    const turnOf = (length) => ({ calls: Array(length).fill(CALL) });
    const { ask } = await serve(format, turnOf(LIMITS.turnCalls), turnOf(LIMITS.turnCalls + 1));
    expect((await ask()).value.calls).toHaveLength(10_000);
    expect(await ask()).toMatchObject({
      error: { reason: 'malformed', message: expect.stringContaining('10001 calls, and may have 10000') },
      retry: 'bounded',
    });
  });
});

test('a later attempt may be silent for longer', async () => {
  const turn = await begin('chat', { attempt: 2 });
  turn.pass(19);
  turn.send(EVENTS.chat[2]);
  await expect.poll(() => turn.heard).toBe(1);
  turn.pass(20);
  expect(await turn.outcome).toMatchObject(timeout('wrote nothing for 1200 s'));
});

test('a response that is not streamed has an hour, however it trickles', async () => {
  const turn = await begin('chat', { streamed: false });
  turn.pass(59);
  turn.write('\n');
  turn.pass(1);
  expect(await turn.outcome).toMatchObject(timeout('did not end within 3600 s'));
});

test('millions of tiny values are refused, in a response and in the arguments of a call', async () => {
  const many = `{"a":[${'{},'.repeat(2_000_000)}{}]}`;
  const { ask } = await serve(
    'chat',
    { status: 200, body: many },
    { calls: [{ name: CALL.name, rawArgs: many }] },
  );
  expect((await ask()).error).toMatchObject({
    reason: 'malformed',
    message: expect.stringContaining('1000000 values'),
  });
  const [call] = (await ask()).value.calls;
  expect(call.args).toBeUndefined();
  expect(JSON.stringify(call)).toContain('1000000 values');
});

test('the calls of a turn share one limit on their values', async () => {
  const call = { name: CALL.name, rawArgs: `{"a":[${'0,'.repeat(600_000)}0]}` };
  const { ask } = await serve('chat', { calls: [call, call] });
  expect((await ask()).error).toMatchObject({
    reason: 'malformed',
    message: expect.stringContaining('1000000 values'),
  });
});
