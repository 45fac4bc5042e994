import { LIMITS } from '@pawl/kernel';
import { Unavailable } from '@pawl/ports';
import { expect, test, vi } from 'vitest';
import { echo, expectProblem, refund, serve } from '../gateway.fixture.ts';

const posting = (type, body) => ({ method: 'POST', headers: type ? { 'content-type': type } : {}, body });

test('a path that leads nowhere is a problem', async () => {
  const { get, send } = await serve();
  expectProblem(await get('/v1/nope?token=x'), 404, 'ROUTE_NOT_FOUND', /no route GET \/v1\/nope\. /);
  expectProblem(await send('/v1/runs', { method: 'DELETE' }), 404, 'ROUTE_NOT_FOUND');
  expectProblem(await send('/v1/runs/r1/nope', posting('text/plain', 'x')), 404, 'ROUTE_NOT_FOUND');
  expectProblem(await get('/v1/runs/'), 404, 'ROUTE_NOT_FOUND');
  expectProblem(await get('/v1/runs/%E0%A4%A'), 400, 'INVALID_INPUT');
  expectProblem(await get(`/v1/runs/${'a'.repeat(9000)}`), 400, 'INVALID_INPUT');
});

test('a bad query parameter is named', async () => {
  const { get } = await serve();
  for (const [path, detail] of [
    ['/v1/runs?state=failed', /"state"/],
    ['/v1/capabilities?limit=1', /"limit"/],
    ['/v1/runs?status=done', /^status must be one of running, /],
    ['/v1/runs?ref=a&ref=b', /^ref must be given once/],
    ['/v1/runs?limit=0', /^limit must be a whole number from 1 to 1000/],
    ['/v1/runs?limit=1001', /^limit must be a whole number from 1 to 1000/],
    ['/v1/runs?since=yesterday', /^since must be an ISO 8601/],
    ['/v1/runs?cursor=nonsense', /cursor/],
    ['/v1/runs/r1?wait=-1', /^wait must be a number of seconds/],
    ['/v1/runs/r1?wait=', /^wait must be a number of seconds/],
    ['/v1/runs/r1/events?after=1.5', /^after must be/],
  ]) {
    expectProblem(await get(path), 400, 'INVALID_INPUT', detail);
  }
});

test('a body that is not JSON is refused', async () => {
  const { send } = await serve();
  const start = (type, body) => send('/v1/runs', posting(type, body));
  const json = JSON.stringify(echo('Café'));
  expectProblem(await start('application/json', '{"type":'), 400, 'INVALID_INPUT', /not JSON/);
  expectProblem(await start('application/json', Buffer.from(json, 'latin1')), 400, 'INVALID_INPUT', /UTF-8/);
  for (const type of ['text/plain', 'application/x-www-form-urlencoded', 'json', undefined]) {
    expectProblem(await start(type, Buffer.from(json)), 415, 'UNSUPPORTED_MEDIA_TYPE', /application\/json/);
  }
  expect((await start('Application/JSON; charset=utf-8', `\uFEFF${json}`)).status).toBe(200);
});

test('a body past a limit is refused', async () => {
  const { post, send } = await serve();
  expectProblem(await post('/v1/runs', echo('a'.repeat(LIMITS.valueBytes))), 413, 'BODY_TOO_LARGE');
  const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
  expectProblem(
    await send('/v1/runs', posting('application/json', deep)),
    400,
    'INVALID_INPUT',
    /nests deeper/,
  );
});

test('an optional body may be left out, under any content type', async () => {
  const { send, park } = await serve();
  const types = [undefined, 'application/json', 'application/x-www-form-urlencoded'];
  const tasks = await park(refund('r1', { calls: types.length }), types.length);
  for (const [index, type] of types.entries()) {
    expect((await send(`/v1/tasks/${tasks[index].id}/approve`, posting(type))).status).toBe(200);
  }
});

test('while the index is down, lists are unavailable and operations by id go on', async () => {
  const { core, get, park } = await serve();
  vi.spyOn(core.index, 'cursor').mockRejectedValue(new Unavailable('The index is down.'));
  await park(refund('r1'));
  expectProblem(await get('/v1/runs'), 503, 'UNAVAILABLE', /index is down/);
  expectProblem(await get('/v1/tasks'), 503, 'UNAVAILABLE');
  expect((await get('/v1/runs/r1')).status).toBe(200);
});

test('an unexpected error goes to the log, and not to the client', async () => {
  const { core, log, url, get, park } = await serve();
  await park(refund('r1'));
  vi.spyOn(core.runs, 'shown').mockRejectedValue(new TypeError('An inner detail.'));

  const answer = await get('/v1/runs/r1/events');
  expectProblem(answer, 500, 'INTERNAL_ERROR');
  expect(answer.body.detail).not.toContain('inner');
  const stream = await fetch(`${url}/v1/runs/r1/events`, { headers: { accept: 'text/event-stream' } });
  await expect(stream.text()).rejects.toThrow();

  const logged = { error: 'An inner detail.', stack: expect.stringContaining('TypeError') };
  expect(log.error.mock.calls.map(([fields]) => fields)).toMatchObject([logged, logged]);
});
