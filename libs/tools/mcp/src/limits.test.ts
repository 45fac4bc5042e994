import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { connectTo } from './client.fixture.ts';
import { exactBody } from './exact-messages.ts';
import { DeskServer, saying } from './server.fixture.ts';
import { outcomeOf } from './values.ts';

let desk;
beforeEach(() => (desk = new DeskServer()).start());
afterEach(() => desk.stop());

test('a result of more than a million values is refused, and such JSON in a text stays text', async () => {
  const rows = Array(1_100_000).fill(0);
  desk.tools.set('structured', { run: () => ({ content: [], structuredContent: { rows } }) });
  desk.tools.set('text', { run: () => saying(rows) });
  const { call } = connectTo({ url: desk.url });
  expect(await call('structured')).toEqual({
    ok: false,
    error: { code: 'TOOL_INVALID_RESULT', message: expect.stringContaining('more than 1000000 values') },
  });
  expect((await call('text')).value === JSON.stringify(rows)).toBe(true);
});

test.each(['application/json', 'text/event-stream'])(
  'a message in %s that never ends is broken off',
  async (type) => {
    const piece = new TextEncoder().encode(`data: ${'a'.repeat(1024 * 1024)}\n`);
    const endless = new ReadableStream({ pull: (output) => output.enqueue(piece) });
    await expect(text(exactBody(endless, type))).rejects.toThrow('larger than 67108864 bytes');
  },
);

test.each(['application/json', 'text/event-stream'])(
  'an answer in %s that never ends is an unusable result, and so is not asked for again',
  async (type) => {
    const piece = new TextEncoder().encode(`data: ${'a'.repeat(1024 * 1024)}\n`);
    const endless = new ReadableStream({ pull: (output) => output.enqueue(piece) });
    const { id, result } = JSON.parse((await text(exactBody(endless, type, () => 7))).replace('data: ', ''));
    expect([id, outcomeOf('desk:look', result).error.code]).toEqual([7, 'TOOL_INVALID_RESULT']);
  },
);
