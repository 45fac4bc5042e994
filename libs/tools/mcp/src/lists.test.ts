import { expect, onTestFinished, test, vi } from 'vitest';
import { connectTo } from './client.fixture.ts';
import { LOOK, scriptedServer, status } from './scripted-server.fixture.ts';
import { HEARTBEAT_MS } from './session.ts';

async function offeringOf(handlers) {
  const { url } = await scriptedServer(handlers);
  return (await connectTo({ url }).server.describe()).value;
}

test.each([
  ['is null', { resources: null }, undefined],
  ['is an empty PHP array', [], undefined],
  ['is no list', { resources: 'none' }, true],
  ['is refused', ({ reply }) => reply({ error: { code: -32603, message: 'No.' } }), true],
  ['gets HTTP 500', status(500), true],
])('a list of resources that %s leaves the tools and the templates', async (_, list, prefixesArePartial) => {
  const templates = { resourceTemplates: [null, { uriTemplate: 'desk://a/{id}' }] };
  expect(await offeringOf({ 'resources/list': list, 'resources/templates/list': templates })).toEqual({
    capabilities: [expect.objectContaining({ name: 'desk:look' })],
    prefixes: ['desk:', 'desk://a/'],
    prefixesArePartial,
  });
});

test('nulls, empty PHP arrays and a cursor that never moves cost no tool', async () => {
  const { capabilities } = await offeringOf({
    initialize: {
      protocolVersion: '2025-03-26',
      capabilities: { tools: [], prompts: null },
      instructions: null,
    },
    'tools/list': {
      nextCursor: 'same',
      tools: [
        null,
        { name: 'a', description: 7, inputSchema: [], annotations: [], execution: [] },
        { name: 'b', inputSchema: { type: 'object', properties: [], required: null } },
      ],
    },
  });
  expect(capabilities).toEqual([
    { name: 'desk:a', description: 'a', schema: { type: 'object' } },
    { name: 'desk:b', description: 'b', schema: { type: 'object', properties: {} } },
  ]);
});

test('a server that cannot announce a new tool is asked again', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const desk = await scriptedServer({}, { sessions: false });
  const { server } = connectTo({ url: desk.url });
  const changed = vi.fn();
  server.follow(changed);
  await server.describe();
  desk.handlers['tools/list'] = { tools: [LOOK, { ...LOOK, name: 'new' }] };
  expect(changed).not.toHaveBeenCalled();
  vi.advanceTimersByTime(HEARTBEAT_MS);
  expect(changed).toHaveBeenCalled();
  expect((await server.describe()).value.capabilities).toHaveLength(2);
});

test("a server's instructions are registered once", async () => {
  const { capabilities } = await offeringOf({
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, instructions: 'Look first.' },
    'tools/list': { tools: [LOOK, { ...LOOK, name: 'pay' }] },
  });
  expect(capabilities.map(({ instructions }) => instructions)).toEqual(['Look first.', undefined]);
});

test('a server judges its own formats, and Pawl the rest of its schema', async () => {
  const at = { type: 'string', format: 'date-time' };
  const either = { oneOf: [at, { type: 'string', format: 'date' }] };
  const inputSchema = { type: 'object', properties: { at, either, format: { type: 'integer' } } };
  const { url } = await scriptedServer({ 'tools/list': { tools: [{ ...LOOK, inputSchema }] } });
  const { server, call } = connectTo({ url });
  expect((await server.describe()).value.capabilities[0].schema).toEqual(inputSchema);
  expect(await call('look', { at: '2027-01-02T09:00', either: '2027-01-02' })).toMatchObject({ ok: true });
  for (const args of [{ at: 9 }, { either: 9 }, { format: 'a' }])
    expect((await call('look', args)).error.code).toBe('TOOL_INVALID_ARGUMENTS');
});
