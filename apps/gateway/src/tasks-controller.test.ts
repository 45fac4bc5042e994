import { expect, test } from 'vitest';
import { expectProblem, refund, serve } from './gateway.fixture.ts';

test('tasks are found by id, by group and from the root run', async () => {
  const { get, park } = await serve();
  const [own] = await park(refund('r1'));
  const [nested] = await park(refund('r2', { agentRef: 'manager' }));
  const list = async (query) => (await get(`/v1/tasks?${query}`)).body.items;

  expect(own).toMatchObject({
    runId: 'r1',
    mode: 'before',
    call: { tool: 'shop:refund', args: { order: 0 } },
  });
  expect(nested).toMatchObject({ rootId: 'r2', runId: expect.stringMatching(/^r2~/) });
  expect((await get(`/v1/tasks/${nested.id}`)).body).toEqual(nested);
  expect(await list('')).toEqual([own, nested]);
  expect(await list('group=finance')).toEqual([own, nested]);
  expect(await list('group=legal')).toEqual([]);
  expect(await list('runId=r1&group=legal')).toEqual([]);
  expect(await list('runId=nope')).toEqual([]);
});

test.each(['', 'runId=r1&'])(
  'a task that closes between two pages hides no other (filter %j)',
  async (filter) => {
    const { get, post, park } = await serve();
    const tasks = await park(refund('r1', { calls: 3 }), 3);
    const first = (await get(`/v1/tasks?${filter}limit=2`)).body;
    await post(`/v1/tasks/${tasks[0].id}/approve`);
    const second = (await get(`/v1/tasks?${filter}limit=2&cursor=${encodeURIComponent(first.next)}`)).body;
    expect([...first.items, ...second.items]).toEqual(tasks);
    expect(second.next).toBeNull();
    expectProblem(await get(`/v1/tasks?${filter}cursor=nonsense`), 400, 'INVALID_INPUT', /cursor/);
  },
);

test('a claim and its release each answer with the task', async () => {
  const { post, park } = await serve();
  const [task] = await park(refund('r1'));
  expect((await post(`/v1/tasks/${task.id}/claim`)).body).toEqual({
    ...task,
    claimedBy: 'local',
    claimedUntil: expect.any(String),
  });
  expect((await post(`/v1/tasks/${task.id}/release`)).body).toEqual(task);
});

test('an approval lets the run go on, and closes the task', async () => {
  const { get, post, park } = await serve();
  const [{ id, revision }] = await park(refund('r1'));
  const { body } = await post(`/v1/tasks/${id}/approve`, { revision });
  expect(body).toEqual({ id, runId: 'r1', verdict: 'approved' });
  expect((await get('/v1/runs/r1?wait=30')).body.status).toBe('completed');
  expectProblem(await post(`/v1/tasks/${id}/reject`, { revision }), 409, 'TASK_CLOSED');
  expectProblem(await get(`/v1/tasks/${id}`), 404, 'TASK_NOT_FOUND');
});

test('a rejection fails the run with its comment', async () => {
  const { get, post, park } = await serve();
  const [{ id }] = await park(refund('r1'));
  const { body } = await post(`/v1/tasks/${id}/reject`, { comment: 'Too much.' });
  expect(body).toEqual({ id, runId: 'r1', verdict: 'rejected' });
  expect((await get('/v1/runs/r1')).body.error).toEqual({
    code: 'AGENT_REJECTED',
    message: 'local rejected the call to shop:refund: Too much.',
  });
});

test('a decision on another revision, or with arguments that do not fit, is refused and changes nothing', async () => {
  const { get, post, park } = await serve();
  const [task] = await park(refund('r1'));
  const path = `/v1/tasks/${task.id}`;
  expectProblem(await post(`${path}/approve`, { revision: 0 }), 409, 'TASK_CHANGED');
  expectProblem(await post(`${path}/reject`, { revision: 2 }), 409, 'TASK_CHANGED');
  expectProblem(
    await post(`${path}/approve`, { args: { order: 'seven' } }),
    400,
    'INVALID_INPUT',
    /^args do not fit/,
  );
  expectProblem(await post(`${path}/reject`, { args: {} }), 400, 'INVALID_INPUT', /"args"/);
  expectProblem(await post(`${path}/claim`, { by: 'ana' }), 400, 'INVALID_INPUT', /"by"/);
  expect((await get(path)).body).toEqual(task);
});

test('an unknown task is not found, whatever its id looks like', async () => {
  const { post } = await serve();
  for (const id of ['nope', 'nope.t1'])
    expectProblem(await post(`/v1/tasks/${id}/approve`), 404, 'TASK_NOT_FOUND');
});
