import { expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { OPERATIONS } from '../contract/operations/index.ts';
import { echo, expectProblem, refund, serve } from '../gateway.fixture.ts';

const USERS = {
  root: { roles: ['admin'], groups: ['finance'] },
  sre: { roles: ['admin'] },
  billing: { roles: ['caller'], groups: ['finance'] },
  shipping: { roles: ['caller'] },
  auditor: { roles: ['viewer'], groups: ['finance'] },
  both: { roles: ['viewer', 'caller'] },
  finance: { roles: ['approver'], groups: ['finance'] },
  legal: { roles: ['approver'], groups: ['legal'] },
};

/** Each user's token is their name. The gateway's own requests are root's. */
async function guarded() {
  const names = Object.keys(USERS);
  const tokens = names.map((user) => ({ secretRef: user, user, ...USERS[user] }));
  const env = Object.fromEntries(names.map((user) => [`PAWL_SECRET_${user}`, user]));
  return { env, ...(await serve({ settings: stringify({ auth: { tokens } }), env, token: 'root' })) };
}

const ids = ({ body }) => body.items.map(({ id }) => id);

test('metrics are open to a scraper, and through a proxy only to a viewer', async () => {
  const { url } = await guarded();
  const status = async (user, headers) =>
    (await fetch(`${url}/metrics`, { headers: { ...headers, authorization: `Bearer ${user}` } })).status;
  const proxied = { 'x-forwarded-for': '203.0.113.7' };
  expect(await status('nobody', {})).toBe(200);
  expect([
    await status('nobody', proxied),
    await status('billing', proxied),
    await status('auditor', proxied),
  ]).toEqual([401, 403, 200]);
});

test('each route lets in exactly these roles', async () => {
  const { as } = await guarded();
  const admitted = { nobody: [], billing: [], auditor: [], finance: [], root: [] };
  for (const [name, { method, path }] of Object.entries(OPERATIONS)) {
    for (const user of Object.keys(admitted)) {
      // The unknown parameter stops a request that gets past the request guard.
      const target = `${path.replace(/\{\w+\}/g, 'x')}?stop=here`;
      const { status } = await as(user).send(target, { method: method.toUpperCase() });
      expect([400, user === 'nobody' ? 401 : 403]).toContain(status);
      if (status === 400) admitted[user].push(name);
    }
  }
  const beyondEveryone = (user) =>
    admitted[user].filter((name) => !['getSignIn', 'requestTokens', 'getUser'].includes(name));
  expect(admitted.nobody).toEqual(['getSignIn', 'requestTokens']);
  expect(admitted.root).toEqual(Object.keys(OPERATIONS));
  expect(beyondEveryone('billing')).toEqual([
    'startRun',
    'listRuns',
    'getRun',
    'listRunEvents',
    'followRunText',
    'cancelRun',
    'getRunJournal',
    'sendMessage',
    'sendSignal',
    'getConversation',
    'getPlan',
    'commandCase',
    'sendChatMessage',
    'resumeChat',
    'listTasks',
    'followTasks',
    'getTask',
    'replyToTask',
    'listCapabilities',
    'deleteRun',
    'deleteConversation',
  ]);
  expect(beyondEveryone('auditor')).toEqual([
    'listRuns',
    'getRun',
    'listRunEvents',
    'followRunText',
    'getRunJournal',
    'getConversation',
    'getPlan',
    'listDefinitions',
    'getDefinition',
    'listCapabilities',
    'listSchedules',
    'listUsage',
    'getFleet',
    'listPauses',
  ]);
  expect(beyondEveryone('finance')).toEqual([
    'listTasks',
    'followTasks',
    'getTask',
    'claimTask',
    'releaseTask',
    'approveTask',
    'rejectTask',
    'reviseTask',
    'replyToTask',
  ]);
});

test('a request without a token is told how to send one, and the probes need none', async () => {
  const { as } = await guarded();
  const refused = await as().get('/v1/runs');
  expectProblem(refused, 401, 'UNAUTHENTICATED', /PAWL_TOKEN/);
  expect(refused.headers.get('www-authenticate')).toBe('Bearer');
  expect((await as().get('/readyz')).status).toBe(200);
  expect((await as().get('/v1/auth')).body).toEqual({ required: true, tokens: true });
  expect((await as('legal').get('/v1/me')).body).toEqual({ name: 'legal', ...USERS.legal });
});

test("a caller reaches its own runs and their children, and another's are as good as unknown", async () => {
  const { as, get } = await guarded();
  const [billing, shipping] = [as('billing'), as('shipping')];
  await billing.post('/v1/runs', refund('mine', { agentRef: 'manager' }));
  await expect.poll(async () => ids(await get('/v1/tasks'))).toHaveLength(1);
  const [child] = (await billing.get('/v1/runs/mine')).body.waitingOn.children;

  expect(ids(await billing.get('/v1/runs')).sort()).toEqual(['mine', child]);
  expect((await billing.get(`/v1/runs/${child}`)).body.startedBy).toBe('billing');
  expect(ids(await shipping.get('/v1/runs'))).toEqual([]);
  expect(ids(await shipping.get('/v1/runs?startedBy=billing'))).toEqual([]);
  for (const path of ['mine', 'mine/events', 'mine/text', 'mine/journal', child]) {
    expectProblem(await shipping.get(`/v1/runs/${path}`), 404, 'RUN_NOT_FOUND');
  }
  expect((await shipping.listen('/v1/runs/mine/events')).status).toBe(404);
  expectProblem(await shipping.post('/v1/runs/mine/cancel'), 404, 'RUN_NOT_FOUND');
  expectProblem(
    await shipping.post('/v1/runs', refund('mine', { agentRef: 'manager' })),
    409,
    'RUN_ID_CONFLICT',
  );

  expect(ids(await as('both').get('/v1/runs?startedBy=billing'))).toHaveLength(2);
  expectProblem(await as('both').post('/v1/runs/mine/cancel'), 403, 'FORBIDDEN');
  expect((await billing.post('/v1/runs/mine/cancel')).body.status).toBe('cancelled');
});

test("a caller cannot continue another's conversation", async () => {
  const { as } = await guarded();
  const say = async (user) =>
    (await as(user).post('/v1/runs?wait=30', echo(user, { conversationId: 'c' }))).body;
  expect((await say('billing')).status).toBe('completed');
  expect((await say('shipping')).error.code).toBe('FORBIDDEN');
  expect((await say('billing')).status).toBe('completed');
});

test('an approver sees, hears of and decides only the tasks of their groups', async () => {
  const { as, park, post } = await guarded();
  const [finance, legal] = [as('finance'), as('legal')];
  const [toFinance, toLegal] = [
    await finance.listen('/v1/task-events'),
    await legal.listen('/v1/task-events'),
  ];
  const [{ id }] = await park(refund('r'));

  expect(ids(await finance.get('/v1/tasks'))).toEqual([id]);
  for (const query of ['', '?runId=r', '?group=finance'])
    expect(ids(await legal.get(`/v1/tasks${query}`))).toEqual([]);
  expectProblem(await legal.get(`/v1/tasks/${id}`), 404, 'TASK_NOT_FOUND');
  for (const action of ['claim', 'release', 'approve', 'reject', 'revise']) {
    expectProblem(await legal.post(`/v1/tasks/${id}/${action}`), 404, 'TASK_NOT_FOUND');
  }

  await post(`/v1/tasks/${id}/reassign`, { groups: ['legal'] });
  expectProblem(await finance.post(`/v1/tasks/${id}/approve`), 404, 'TASK_NOT_FOUND');
  expect((await legal.post(`/v1/tasks/${id}/approve`)).status).toBe(200);
  expectProblem(await legal.get(`/v1/tasks/${id}`), 404, 'TASK_NOT_FOUND', /legal approved it/);
  expectProblem(await finance.get(`/v1/tasks/${id}`), 404, 'TASK_NOT_FOUND', /no open task/);

  const heard = ({ events }) => events.map(({ type }) => type).sort();
  await expect.poll(() => heard(toLegal)).toEqual(['task.decided', 'task.reassigned']);
  expect(heard(toFinance)).toEqual(['task.opened', 'task.reassigned']);
});

test('an admin sees every task, and decides only within their groups', async () => {
  const { as, park } = await guarded();
  const [{ id }] = await park(refund('r'));
  expect(ids(await as('sre').get('/v1/tasks'))).toEqual([id]);
  expectProblem(await as('sre').post(`/v1/tasks/${id}/approve`), 403, 'FORBIDDEN', /is for finance/);
  expect((await as('root').post(`/v1/tasks/${id}/approve`)).status).toBe(200);
});

test('a token that is withdrawn stops working, and its streams end', async () => {
  const { as, env, core } = await guarded();
  const after = core.clock.after.bind(core.clock);
  vi.spyOn(core.clock, 'after').mockImplementation((ms, callback) => after(Math.min(ms, 100), callback));
  const [gone, kept] = [
    await as('finance').listen('/v1/task-events'),
    await as('legal').listen('/v1/task-events'),
  ];
  env.PAWL_SECRET_finance = 'rotated';
  await expect.poll(() => gone.ended).toBe(true);
  vi.restoreAllMocks();
  expect(kept.ended).toBe(false);
  expectProblem(await as('finance').get('/v1/tasks'), 401, 'UNAUTHENTICATED');
  expect((await as('rotated').get('/v1/tasks')).status).toBe(200);
});

test.each([
  [{ PAWL_SECRET_A: 'one' }, /user b: The secret B is missing/],
  [{ PAWL_SECRET_A: 'one', PAWL_SECRET_B: 'one' }, /a and b have the same token/],
  [{ PAWL_SECRET_A: 'one', PAWL_SECRET_B: 'two words' }, /user b: A token must be printable ASCII/],
])('the gateway does not start with the secrets %j', async (env, message) => {
  const settings = 'auth: { tokens: [{ secretRef: A, user: a }, { secretRef: B, user: b }] }';
  await expect(serve({ settings, env })).rejects.toThrow(message);
});
