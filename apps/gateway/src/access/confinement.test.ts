import { startOidc } from '@pawl/servers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { OPERATIONS } from '../contract/operations/index.ts';
import { echo, expectProblem, refund, serve } from '../gateway.fixture.ts';

const [acme, globex] = [{ tenant: 'acme' }, { tenant: 'globex' }];
const shop = { user: 'shop', groups: ['finance'] };
const STAFF = ['caller', 'approver'];

/** By token. All but root's belong to one user. */
const TOKENS = {
  root: { user: 'root', groups: ['finance'], roles: ['admin'] },
  acme: { ...shop, roles: STAFF, context: acme },
  globex: { ...shop, roles: STAFF, context: globex },
  globexAdmin: { ...shop, roles: ['admin'], context: globex },
  acmeEurope: { ...shop, roles: STAFF, context: { ...acme, region: 'eu' } },
  narrow: { ...shop, roles: ['caller', 'viewer'], definitions: ['echo', 'manager', 'flow'] },
  narrowAdmin: { ...shop, roles: ['admin'], definitions: ['echo', 'manager'] },
  wide: { ...shop, roles: ['caller'], definitions: ['flow', 'manager', 'clerk'] },
};

const DONE = { kind: 'halt', status: 'completed', result_from: 'out' };
const graphOf = (node) => ({
  start: 'step',
  nodes: { step: { ...node, writes: 'out', edges: node.edges ?? { ok: 'done', error: 'done' } }, done: DONE },
});
const calling = (server, args) => graphOf({ kind: 'tool', server, tool: 'run', args });
const WAITS = graphOf({ kind: 'wait', on_uri: 'app://go', timeout_ms: 600_000, edges: { updated: 'done' } });
const ASKS = graphOf({
  kind: 'human',
  approvers: ['finance'],
  timeout_ms: 600_000,
  edges: { replied: 'done' },
});
const INFERS = { kind: 'infer', agentRef: 'mailer', prompt: 'Go.', schema: { a: 'any' } };
const flow = (id) => ({ id, type: 'workflow:run', input: { workflowRef: 'flow' } });

async function fleet(graph = WAITS) {
  const tokens = Object.entries(TOKENS).map(([secretRef, entry]) => ({ secretRef, ...entry }));
  const env = Object.fromEntries(tokens.map(({ secretRef }) => [`PAWL_SECRET_${secretRef}`, secretRef]));
  const settings = stringify({ auth: { tokens }, workflows: { inlineTools: ['agent'] } });
  const gateway = await serve({ settings, env, token: 'root' });
  const published = await gateway.post('/v1/definitions', {
    file: 'flow.json',
    source: JSON.stringify(graph),
  });
  expect(published.body).toMatchObject({ ref: 'flow' });

  const rpc = (token, path, method, params) =>
    gateway.as(token).send(path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    });
  return {
    ...gateway,
    rpc,
    mcp: async (token, method, params) => (await rpc(token, '/mcp', method, params)).body,
    run: async (token, start) => (await gateway.as(token).post('/v1/runs?wait=30', start)).body,
    contextOf: async (id) => (await gateway.core.runs.load(id)).context,
    async tasksOf(runId, count = 1) {
      const tasks = async () => (await gateway.get(`/v1/tasks?runId=${runId}`)).body.items;
      await expect.poll(tasks).toHaveLength(count);
      return tasks();
    },
    /** The error code of each run that has one, by the agent that it was to run. */
    async refusals() {
      const failed = (await gateway.get('/v1/runs?status=failed')).body.items;
      const runs = await Promise.all(failed.map(({ id }) => gateway.core.runs.load(id)));
      return Object.fromEntries(runs.map(({ start, end }) => [start.input.agentRef, end.data.error.code]));
    },
  };
}

const ids = ({ body }) => body.items.map(({ id }) => id);

describe('a token with definitions', () => {
  test('starts those in any version, and neither another nor an inline graph', async () => {
    const { as, run, get } = await fleet();
    const start = (type, input) => as('narrow').post('/v1/runs', { type, input });

    expectProblem(
      await start('agent:run', { agentRef: 'clerk', prompt: '1' }),
      403,
      'FORBIDDEN',
      /"clerk".*echo, manager/,
    );
    expectProblem(await start('ai:generate', { agentRef: 'clerk@1', prompt: '1' }), 403, 'FORBIDDEN');
    expectProblem(await start('process:start', { processRef: 'absent' }), 403, 'FORBIDDEN');
    expectProblem(await start('workflow:run', { workflow: WAITS }), 403, 'FORBIDDEN', /inline/);
    expect(ids(await get('/v1/runs'))).toEqual([]);

    const pinned = { type: 'agent:run', input: { agentRef: 'echo@1', prompt: 'Hi.' } };
    expect(await run('narrow', pinned)).toMatchObject({ status: 'completed' });
  });

  test('reaches no other definition at any depth', async () => {
    const { as, run, refusals, tasksOf } = await fleet(
      calling('agent', { agentRef: 'manager', prompt: '1' }),
    );

    expect(await run('narrow', flow('refused'))).toMatchObject({ status: 'completed' });
    expect(await refusals()).toEqual({ clerk: 'FORBIDDEN' });

    await as('wide').post('/v1/runs', flow('allowed'));
    expect(await tasksOf('allowed')).toMatchObject([{ ref: 'clerk@1' }]);
  });

  test.each([
    ['runs', { kind: 'agent', agentRef: 'mailer', instruction: 'Go.' }],
    ['asks the model of', INFERS],
    ['asks, in an async subgraph,', { kind: 'subgraph', async: true, graph: graphOf(INFERS) }],
  ])('is refused a graph, handed to its workflow, that %s another agent', async (_, node) => {
    const { run, get } = await fleet(calling('workflow', { workflow: { $from: 'graph' } }));
    const start = { type: 'workflow:run', input: { workflowRef: 'flow', board: { graph: graphOf(node) } } };

    const refused = async () => ids(await get('/v1/runs?code=FORBIDDEN'));

    expect((await run('root', start)).output.result).toMatchObject({ workflow_status: 'completed' });
    expect(await refused()).toEqual([]);
    expect((await run('narrow', start)).usage.inputTokens).toBe(0);
    expect(await refused()).toHaveLength(1);
  });

  test('is shown only those, over HTTP, MCP and A2A', async () => {
    const { as, mcp, rpc } = await fleet();
    const { get } = as('narrow');
    const card = (name) => get(`/a2a/agent/${name}/.well-known/agent-card.json`);

    expect((await get('/v1/definitions')).body.items.map(({ ref }) => ref)).toEqual([
      'echo',
      'manager',
      'flow',
    ]);
    expect((await get('/v1/definitions/agent/echo@1')).status).toBe(200);
    expectProblem(await get('/v1/definitions/agent/clerk'), 404, 'DEFINITION_NOT_FOUND');
    expect((await get('/v1/capabilities')).body.items).toEqual([]);

    const listed = async (token) => (await mcp(token, 'tools/list')).result.tools.map(({ name }) => name);
    expect(await listed('root')).toContain('agent__clerk');
    expect(await listed('narrow')).toEqual([
      'agent__echo',
      'agent__manager',
      'workflow__flow',
      'runs__get',
      'runs__answer',
      'runs__cancel',
    ]);
    const call = await mcp('narrow', 'tools/call', { name: 'agent__clerk', arguments: { prompt: '1' } });
    expect(call.error.message).toContain('There is no tool');

    expect([(await card('echo')).status, (await card('clerk')).status]).toEqual([200, 404]);
    const message = { parts: [{ text: '1' }] };
    expectProblem(
      await rpc('narrow', '/a2a/agent/clerk', 'SendMessage', { message }),
      404,
      'DEFINITION_NOT_FOUND',
    );
  });

  test('binds the children of what it starts over MCP', async () => {
    const { mcp, refusals } = await fleet();
    await mcp('narrow', 'tools/call', { name: 'agent__manager', arguments: { prompt: '1' } });
    expect(await refusals()).toEqual({ clerk: 'FORBIDDEN' });
  });

  test('forks no other definition, and its fork takes over no child that is one', async () => {
    const { as, park, run, get, refusals } = await fleet();
    const fork = (id, body) => as('narrowAdmin').post(`/v1/runs/${id}/fork`, body);
    await park(refund('clerk'));
    await park(refund('manager', { agentRef: 'manager' }));
    await run('root', echo('Hi.', { id: 'echo' }));

    expectProblem(await fork('clerk', { at: 1 }), 403, 'FORBIDDEN');
    expectProblem(await fork('echo', { at: 1, ref: 'clerk' }), 403, 'FORBIDDEN');
    const at = (await get('/v1/runs/manager/events')).body.items.at(-1).seq;
    expect((await fork('manager', { at })).status).toBe(200);
    await expect.poll(refusals).toEqual({ clerk: 'FORBIDDEN' });
  });

  test("binds an admin's fork of its run too, except for a definition that the admin chooses", async () => {
    const { post, run, get } = await fleet();
    await run('narrow', refund('r1', { agentRef: 'manager' }));

    await post('/v1/runs/r1/fork', { id: 'same', at: 1 });
    expect((await get('/v1/runs/same?wait=30')).body.status).toBe('completed');
    expect(ids(await get('/v1/runs?code=FORBIDDEN'))).toHaveLength(2);
    expect((await post('/v1/runs/r1/fork', { at: 1, ref: 'clerk' })).body.ref).toBe('clerk@1');
  });
});

describe('a token with a context', () => {
  test("puts it over a request's, through every door and for every child", async () => {
    const { as, mcp, rpc, tasksOf, contextOf } = await fleet();
    const context = { ...globex, order: 7 };
    await as('acme').post('/v1/runs', { ...refund('http', { agentRef: 'manager' }), context });
    const call = { name: 'agent__echo', arguments: { prompt: 'Hi.' }, _meta: { context } };
    const message = { message: { parts: [{ text: 'Hi.' }] }, metadata: { context } };

    const runIds = [
      (await tasksOf('http'))[0].runId,
      (await mcp('acme', 'tools/call', call)).result.structuredContent.id,
      (await rpc('acme', '/a2a/agent/echo', 'SendMessage', message)).body.result.task.id,
    ];
    for (const id of runIds) expect(await contextOf(id)).toEqual({ ...acme, order: 7 });
  });

  test.each(['globex', 'globexAdmin', 'acmeEurope'])(
    "%s finds no run or task of acme's, on any route",
    async (token) => {
      const { as, tasksOf, get } = await fleet();
      await as('acme').post('/v1/runs', refund('r1'));
      const [task] = await tasksOf('r1');
      const before = (await get('/v1/runs/r1/events')).body;
      const bodies = {
        forkRun: { at: 1 },
        reassignTask: { groups: ['x'] },
        replyToTask: { value: 1 },
        reviseTask: { comment: 'No.' },
        commandCase: { action: 'start', item: 'x' },
      };

      const routes = Object.entries(OPERATIONS).filter(([, { path }]) =>
        /^\/v1\/(runs|tasks)\/\{id\}/.test(path),
      );
      expect(routes.length).toBeGreaterThan(15);
      for (const [name, { method, path, roles }] of routes) {
        const target = path.replace('{id}', path.startsWith('/v1/runs') ? 'r1' : task.id);
        const { status } = await (method === 'post'
          ? as(token).post(target, bodies[name])
          : as(token).send(target, { method: method.toUpperCase() }));
        const lacksRole = token !== 'globexAdmin' && !roles.some((role) => STAFF.includes(role));
        expect([name, status]).toEqual([name, lacksRole ? 403 : 404]);
      }
      for (const path of ['/v1/runs', '/v1/runs?startedBy=shop', '/v1/tasks', '/v1/tasks?runId=r1'])
        expect((await as(token).get(path)).body).toEqual({ items: [], next: null });
      expect((await as(token).get('/v1/runs/r1/events?limit=1')).status).toBe(404);
      expectProblem(await as(token).post('/v1/runs', refund('r1')), 409, 'RUN_ID_CONFLICT');

      expect((await get('/v1/runs/r1/events')).body).toEqual(before);
      expect((await as('acme').post(`/v1/tasks/${task.id}/approve`)).status).toBe(200);
      expect((await as('acme').get('/v1/runs/r1?wait=30')).body.status).toBe('completed');
    },
  );

  test("gets full pages of its own runs and tasks among other tenants', and only its own task events", async () => {
    const { as, tasksOf } = await fleet();
    const stream = await as('acme').listen('/v1/task-events');
    for (const id of ['globex-1', 'acme-1', 'globex-2', 'globex-3', 'acme-2', 'globex-4', 'acme-3']) {
      await as(id.split('-')[0]).post('/v1/runs', refund(id));
      await tasksOf(id);
    }
    async function pages(path, cursor = '') {
      const { items, next } = (await as('acme').get(`${path}?limit=2${cursor}`)).body;
      const page = items.map(({ id, runId }) => runId ?? id);
      return next === null ? [page] : [page, ...(await pages(path, `&cursor=${encodeURIComponent(next)}`))];
    }

    expect(await pages('/v1/runs')).toEqual([['acme-3', 'acme-2'], ['acme-1']]);
    expect(await pages('/v1/tasks')).toEqual([['acme-1', 'acme-2'], ['acme-3']]);
    await expect
      .poll(() => stream.events.map(({ task }) => task.runId))
      .toEqual(['acme-1', 'acme-2', 'acme-3']);
  });

  test("signals its own tenant's runs only", async () => {
    const { as } = await fleet();
    for (const token of ['acme', 'globex']) await as(token).post('/v1/runs', flow(token));
    const signal = (token, more = {}) => as(token).post('/v1/signals', { uri: 'app://go', ...more });

    expectProblem(await signal('globexAdmin', { runId: 'acme' }), 404, 'RUN_NOT_FOUND');
    expect((await signal('globexAdmin')).body).toEqual({ runs: ['globex'] });
    expect((await signal('acme')).body).toEqual({ runs: ['acme'] });
  });

  test("finds nothing of another tenant's over MCP or A2A", async () => {
    const { as, mcp, rpc, tasksOf } = await fleet(ASKS);
    await as('acme').post('/v1/runs', flow('r1'));
    await tasksOf('r1');
    const a2a = async (token, method, params) =>
      (await rpc(token, '/a2a/workflow/flow', method, params)).body;
    const read = (token, uri) => mcp(token, 'resources/read', { uri });
    const live = async (token) =>
      JSON.parse((await read(token, 'agent://workflow')).result.contents[0].text).workflows;
    const reply = { message: { taskId: 'r1', parts: [{ text: 'Yes.' }] } };

    for (const name of ['runs__get', 'runs__cancel']) {
      const { result } = await mcp('globexAdmin', 'tools/call', { name, arguments: { id: 'r1' } });
      expect(result.structuredContent.error.code).toBe('RUN_NOT_FOUND');
    }
    expect((await read('globexAdmin', 'agent://workflow/r1')).error.code).toBe(-32002);
    expect(await live('globexAdmin')).toEqual([]);
    for (const [method, params] of [
      ['GetTask', { id: 'r1' }],
      ['CancelTask', { id: 'r1' }],
      ['SubscribeToTask', { id: 'r1' }],
      ['SendMessage', reply],
    ])
      expect([method, (await a2a('globexAdmin', method, params)).error.code]).toEqual([method, -32001]);

    expect(await live('acme')).toMatchObject([{ id: 'r1' }]);
    expect((await read('acme', 'agent://workflow/r1')).result.contents).toHaveLength(1);
    await a2a('acme', 'GetTask', { id: 'r1' });
    expect((await a2a('acme', 'SendMessage', reply)).result.task.status.state).toBe('TASK_STATE_COMPLETED');
  });

  test('may use the idempotency key that another tenant has used', async () => {
    const { mcp } = await fleet();
    const call = { name: 'agent__echo', arguments: { prompt: 'Hi.' }, _meta: { idempotencyKey: 'k' } };
    const runs = [];
    for (const token of ['acme', 'globex', 'acme'])
      runs.push((await mcp(token, 'tools/call', call)).result.structuredContent);

    expect(runs.map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
    expect(runs.map(({ id }) => id === runs[0].id)).toEqual([true, false, true]);
  });

  test("continues its own conversation without repeating the context, and joins no other tenant's", async () => {
    const { as, run, contextOf } = await fleet();
    const say = (id, more = {}) => echo('Hi.', { id, conversationId: 'chat', ...more });
    await run('acme', say('first', { context: { order: 7 } }));

    expect(await run('acme', say('second'))).toMatchObject({ status: 'completed' });
    expect(await contextOf('second')).toEqual({ ...acme, order: 7 });
    expectProblem(
      await as('acme').post('/v1/runs', say('third', { context: { order: 8 } })),
      409,
      'CONVERSATION_CONFLICT',
    );
    for (const token of ['globex', 'globexAdmin'])
      expect((await run(token, say(token))).error.code).toBe('FORBIDDEN');
  });

  test('gets it from the claims of a JWT, which is refused without them', async () => {
    const accounts = { ana: { org: { id: 'acme' } }, none: {}, many: { org: { id: ['acme', 'globex'] } } };
    const provider = await startOidc({ accounts });
    onTestFinished(() => provider.stop());
    const oidc = {
      issuer: provider.issuer,
      audience: 'pawl',
      defaultRoles: ['caller'],
      contextClaims: { tenant: 'org.id' },
    };
    const { as, core } = await serve({ settings: stringify({ auth: { oidc } }) });

    const ana = as(await provider.token('ana'));
    await ana.post('/v1/runs', echo('Hi.', { id: 'r1', context: globex }));
    expect((await core.runs.load('r1')).context).toEqual(acme);
    expect((await ana.get('/v1/me')).body.context).toEqual(acme);
    for (const account of ['none', 'many'])
      expectProblem(await as(await provider.token(account)).get('/v1/me'), 401, 'UNAUTHENTICATED', /org\.id/);
  });
});

test.each(['globexAdmin', 'narrowAdmin'])(
  '%s may do nothing that concerns the whole fleet',
  async (token) => {
    const { get, post, send } = (await fleet()).as(token);
    const answers = [
      await post('/v1/definitions', { file: 'flow.json', source: JSON.stringify(ASKS) }),
      await get('/v1/dead-letters'),
      await get('/v1/fleet'),
      await send('/metrics', { headers: { 'x-forwarded-for': '203.0.113.7' } }),
    ];
    for (const answer of answers) expectProblem(answer, 403, 'FORBIDDEN', /confined/);
  },
);
