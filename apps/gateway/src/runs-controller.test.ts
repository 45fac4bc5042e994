import { describe, expect, test } from 'vitest';
import { echo, expectProblem, listeners, refund, serve } from './gateway.fixture.ts';

describe('starting a run', () => {
  test('answers with the recorded run, started by the local user', async () => {
    const { post } = await serve();
    const { status, headers, body } = await post('/v1/runs', refund('r1'));
    expect(status).toBe(200);
    expect(headers.get('location')).toBe('/v1/runs/r1');
    expect(body).toMatchObject({ id: 'r1', type: 'agent:run', ref: 'clerk@1', startedBy: 'local' });
  });

  test('with a wait, answers with the final run, however long a wait is asked for', async () => {
    const { post } = await serve();
    const { body } = await post('/v1/runs?wait=99999999999', echo('Hi.'));
    expect(body).toMatchObject({ status: 'completed', output: { text: 'Hi.' } });
  });

  test('answers with the live run when the wait is up', async () => {
    const { post } = await serve();
    const { status, body } = await post('/v1/runs?wait=0.05', refund('r1'));
    expect(status).toBe(200);
    expect(body.waitingOn).toBeDefined();
  });

  test('gives the same run for the same start, and refuses another under its id', async () => {
    const { get, post } = await serve();
    const first = await post('/v1/runs?wait=30', echo('One.', { id: 'r1' }));
    expect((await post('/v1/runs', echo('One.', { id: 'r1' }))).body).toEqual(first.body);
    expectProblem(await post('/v1/runs', echo('Two.', { id: 'r1' })), 409, 'RUN_ID_CONFLICT');
    expect((await get('/v1/runs/r1')).body).toEqual(first.body);
  });

  test('without a reducer, queues a new start and still tells a repeat from a conflict', async () => {
    const before = await serve();
    await before.post('/v1/runs?wait=30', echo('One.', { id: 'old' }));
    await before.stop();

    const alone = await serve({ dir: before.dir, reducer: false });
    const [queued, repeat, conflict] = await Promise.all([
      alone.post('/v1/runs?wait=1', echo('New.', { id: 'new' })),
      alone.post('/v1/runs', echo('One.', { id: 'old' })),
      alone.post('/v1/runs?wait=1', echo('Two.', { id: 'old' })),
    ]);
    expect(queued).toMatchObject({ status: 202, body: { waitingOn: { queues: ['reducer.inputs'] } } });
    expect(repeat).toMatchObject({ status: 200, body: { output: { text: 'One.' } } });
    expectProblem(conflict, 409, 'RUN_ID_CONFLICT');
    await alone.stop();

    const after = await serve({ dir: before.dir });
    expect((await after.get('/v1/runs/new?wait=30')).body.output).toEqual({ text: 'New.' });
  });

  test('names what is wrong with a malformed start', async () => {
    const { post } = await serve();
    expectProblem(await post('/v1/runs', echo(' ')), 400, 'INVALID_INPUT', /input.prompt must not be empty/);
    expectProblem(await post('/v1/runs', echo('Hi.', { id: 'a.b' })), 400, 'INVALID_INPUT', /^id must/);
    expectProblem(await post('/v1/runs', echo('Hi.', { startedBy: 'x' })), 400, 'INVALID_INPUT', /startedBy/);
    expectProblem(await post('/v1/runs', []), 400, 'INVALID_INPUT', /must be a JSON object/);
    expectProblem(await post('/v1/runs'), 400, 'INVALID_INPUT', /^type must/);
  });

  test('keeps a key named __proto__ as data', async () => {
    const { get, post } = await serve();
    const odd = JSON.parse('{"__proto__":{"admin":true},"constructor":{"prototype":1}}');
    await post('/v1/runs?wait=30', { ...echo(), id: 'r1', input: { ...echo().input, ...odd }, context: odd });
    const { start } = (await get('/v1/runs/r1/events')).body.items[0].data;
    expect(Object.entries(start.context)).toEqual(Object.entries(odd));
    expect(Object.entries(start.input)).toContainEqual(['__proto__', { admin: true }]);
  });
});

describe('reading a run', () => {
  test('a wait ends when the run does', async () => {
    const { core, get, post, park } = await serve();
    const [task] = await park(refund('r1'));
    const topics = listeners(core);
    const waiting = get('/v1/runs/r1?wait=60');
    await expect.poll(() => topics).toContain('ended.r1');
    await post(`/v1/tasks/${task.id}/approve`);
    expect((await waiting).body.status).toBe('completed');
  });

  test('finds a run that is recorded just after it was asked for', async () => {
    const { core, get, post } = await serve();
    const topics = listeners(core);
    const early = get('/v1/runs/r1?wait=30');
    await expect.poll(() => topics).toContain('changed.r1');
    await post('/v1/runs', echo('Hi.', { id: 'r1' }));
    expect((await early).body.status).toBe('completed');
  });

  test('an unknown id is not found on any route, however long the wait', async () => {
    const { get, post } = await serve();
    const answers = await Promise.all([
      get('/v1/runs/nope?wait=120'),
      get('/v1/runs/nope/events'),
      post('/v1/runs/nope/cancel'),
      get(`/v1/runs/${encodeURIComponent('a.* >/b')}`),
    ]);
    for (const answer of answers) expectProblem(answer, 404, 'RUN_NOT_FOUND');
  });

  test.each([
    ['wait', '/v1/runs/r1?wait=120', {}, 'ended.r1'],
    ['stream', '/v1/runs/r1/events', { accept: 'text/event-stream' }, 'changed.r1'],
  ])('a client that hangs up ends its %s', async (_, path, headers, topic) => {
    const { core, log, send, park } = await serve();
    await park(refund('r1'));
    const topics = listeners(core);
    const client = new AbortController();
    const request = send(path, { headers, signal: client.signal });
    await expect.poll(() => topics).toEqual([topic]);
    client.abort();
    await expect(request).rejects.toThrow(/abort/);
    await expect.poll(() => topics).toEqual([]);
    expect(log.error).not.toHaveBeenCalled();
  });
});

test('the list is newest first, and takes filters and pages', async () => {
  const { get, post, park } = await serve();
  const { body: first } = await post('/v1/runs?wait=30', echo('Hi.', { id: 'a', conversationId: 'c1' }));
  await post('/v1/runs?wait=30', refund('b', { agentRef: 'nobody' }));
  await park(refund('c'));
  const ids = async (query) => (await get(`/v1/runs?${query}`)).body.items.map(({ id }) => id);

  expect(await ids('')).toEqual(['c', 'b', 'a']);
  expect(await ids('status=waiting')).toEqual(['c']);
  expect(await ids('ref=echo')).toEqual(['a']);
  expect(await ids('code=AGENT_SPEC_ERROR')).toEqual(['b']);
  expect(await ids('conversationId=c1')).toEqual(['a']);
  expect(await ids(`since=${first.createdAt}`)).toEqual(['c', 'b', 'a']);
  expect(await ids(`until=${first.createdAt}`)).toEqual([]);
  expect(await ids('since=2999-01-01')).toEqual([]);

  const { next } = (await get('/v1/runs?limit=2')).body;
  const rest = await get(`/v1/runs?limit=2&cursor=${encodeURIComponent(next)}`);
  expect(rest.body).toMatchObject({ items: [{ id: 'a' }], next: null });
});

test('a cancel ends a live run, and leaves an ended one as it is', async () => {
  const { post, park } = await serve();
  await park(refund('live'));
  await post('/v1/runs?wait=30', echo('Hi.', { id: 'done' }));
  expect((await post('/v1/runs/live/cancel')).body.status).toBe('cancelled');
  expect((await post('/v1/runs/done/cancel')).body.status).toBe('completed');
});

describe("a run's history", () => {
  const frames = (events) =>
    events.map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`).join('');
  const stream = (url, headers = {}) => fetch(url, { headers: { accept: 'text/event-stream', ...headers } });

  test('is listed whole, after a seq, or in pages', async () => {
    const { get, post } = await serve();
    await post('/v1/runs?wait=30', echo('Hi.', { id: 'r1' }));
    const { items, next } = (await get('/v1/runs/r1/events')).body;
    expect(next).toBeNull();
    expect(items.map(({ seq }) => seq)).toEqual(items.map((_, index) => index + 1));
    expect([items[0].type, items.at(-1).type]).toEqual(['run.started', 'run.completed']);
    expect((await get('/v1/runs/r1/events?after=2')).body.items).toEqual(items.slice(2));
    expect((await get('/v1/runs/r1/events?after=1&limit=2')).body).toEqual({
      items: items.slice(1, 3),
      next: '3',
    });
  });

  test('is streamed, the past and then live, until the run ends', async () => {
    const { url, get, post, park } = await serve();
    const [task] = await park(refund('r1'));
    const response = await stream(`${url}/v1/runs/r1/events`);
    await post(`/v1/tasks/${task.id}/approve`, { comment: 'Fine.\n\nid: 99\r\ndata: {}' });
    expect(response.headers.get('content-type')).toBe('text/event-stream');
    expect(await response.text()).toBe(frames((await get('/v1/runs/r1/events')).body.items));
  });

  test('resumes from Last-Event-ID, and tells a client that has it all not to come back', async () => {
    const { url, get, post } = await serve();
    await post('/v1/runs?wait=30', echo('Hi.', { id: 'r1' }));
    const { items } = (await get('/v1/runs/r1/events')).body;
    const from = (id) => stream(`${url}/v1/runs/r1/events?after=1`, { 'last-event-id': String(id) });
    expect(await (await from(2)).text()).toBe(frames(items.slice(2)));
    expect((await from(items.length)).status).toBe(204);
    expect(await (await from('soon')).json()).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/^last-event-id/),
    });
  });
});
