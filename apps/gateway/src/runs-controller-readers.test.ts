import { once } from 'node:events';
import { get as httpGet } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { HistoryApi, journalDocument } from '@pawl/runtime';
import { expect, onTestFinished, test, vi } from 'vitest';
import { echo, serve } from './gateway.fixture.ts';

const MIB = 1024 * 1024;
const STEPS = 16;
const UNBOUNDED = { awaitTurn: async () => undefined, hold: () => undefined };

/** The run `long`, whose history has a different mebibyte in each of its steps. */
async function withLongHistory() {
  const gateway = await serve();
  const nodes = { done: { kind: 'halt', status: 'completed' } };
  for (let step = 0; step < STEPS; step++) {
    const next = step + 1 < STEPS ? `n${step + 1}` : 'done';
    nodes[`n${step}`] = {
      kind: 'wait',
      on_uri: `app://s${step}`,
      timeout_ms: 600_000,
      edges: { updated: next, timeout: 'done' },
    };
  }
  await gateway.post('/v1/runs', {
    id: 'long',
    type: 'workflow:run',
    input: { workflow: { start: 'n0', nodes } },
  });
  for (let step = 0; step < STEPS; step++) {
    const signal = { runId: 'long', uri: `app://s${step}`, value: `${step}`.padEnd(MIB - 2, '.') };
    expect(await gateway.post('/v1/signals', signal)).toMatchObject({ status: 200 });
  }
  expect((await gateway.get('/v1/runs/long?wait=30')).body.status).toBe('completed');
  const ask = async (path, headers = {}) =>
    (await once(httpGet(`${gateway.url}/v1/runs/long/${path}`, { headers }), 'response'))[0].on(
      'error',
      () => undefined,
    );
  return { ...gateway, ask };
}

test('a history is decoded no further than it is read', async () => {
  const { core } = await withLongHistory();
  const fetches = vi.spyOn(core.store.blobs, 'get');
  const history = new HistoryApi(core, 'long', UNBOUNDED);
  for (const source of [
    history.events(0),
    history.entries(),
    history.follow(0, new AbortController().signal),
  ]) {
    fetches.mockClear();
    for await (const item of source) if (JSON.stringify(item).length > MIB / 2) break;
    expect(fetches).toHaveBeenCalledOnce();
  }
});

test('twelve readers at once each get the whole of it, as a list, a stream or an export', async () => {
  const { ask, core, log } = await withLongHistory();
  const { events } = await core.runs.history('long');
  const ways = [
    ['events', {}, JSON.stringify({ items: events, next: null })],
    ['journal', {}, JSON.stringify(journalDocument('long', await core.runs.entries('long')))],
    [
      'events',
      { accept: 'text/event-stream' },
      events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
    ],
  ];
  const readers = Array.from({ length: 12 }, async (_, index) => {
    const [path, headers, whole] = ways[index % ways.length];
    return (await text(await ask(path, headers))).replaceAll(': keep-alive\n\n', '') === whole;
  });
  expect(await Promise.all(readers)).toEqual(Array(12).fill(true));
  expect(log.error).not.toHaveBeenCalled();
});

test('readers that stop hold up neither a run nor another reader, and hanging up is no error', async () => {
  const { ask, get, post, log } = await withLongHistory();
  const stalled = await Promise.all([
    ask('events'),
    ask('journal'),
    ask('events', { accept: 'text/event-stream' }),
  ]);
  expect((await post('/v1/runs?wait=30', echo())).body.status).toBe('completed');
  expect((await get('/v1/runs/long/events')).body.items.at(-1).type).toBe('run.completed');
  for (const response of stalled) response.destroy();
  expect((await get('/v1/runs/long/events?limit=1')).body.next).toBe('1');
  expect(log.error).not.toHaveBeenCalled();
});

test('a history whose blob is lost halfway breaks off, and is never passed off as whole', async () => {
  const { ask, core, log } = await withLongHistory();
  const fetch = core.store.blobs.get.bind(core.store.blobs);
  let left = 3;
  const lossy = vi
    .spyOn(core.store.blobs, 'get')
    .mockImplementation((key) => (left-- > 0 ? fetch(key) : Promise.reject(new Error('Lost.'))));
  onTestFinished(() => lossy.mockRestore());
  await expect(text(await ask('journal'))).rejects.toThrow('aborted');
  expect(log.error).toHaveBeenCalledWith(expect.objectContaining({ error: 'Lost.' }), 'A request failed.');
});

test('an entry counts against its reader until the next has been loaded', async () => {
  const { core } = await withLongHistory();
  let held = 0;
  const heldAtTurns = [];
  const memory = { hold: (bytes) => (held = bytes), awaitTurn: async () => void heldAtTurns.push(held) };
  await Readable.from(new HistoryApi(core, 'long', memory).events(0)).toArray();
  expect(heldAtTurns.filter((bytes) => bytes > MIB / 2).length).toBeGreaterThanOrEqual(STEPS - 1);
  expect(held).toBe(0);
});
