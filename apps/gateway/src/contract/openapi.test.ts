import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import addFormats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { caseFile, todo } from '../../../../libs/machines/cmmn/reader/src/cases.fixture.ts';
import { echo, refund, serve, spec } from '../gateway.fixture.ts';
import { OPERATIONS } from './operations/index.ts';
import { taskEvent } from './responses/tasks.ts';

function operationsOf({ paths }) {
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );
}

test('the document lists every route that the server has under /v1', async () => {
  const routes = [];
  const record = ({ fastify }) =>
    fastify.addHook(
      'onRoute',
      ({ method, url }) => void routes.push(`${method} ${url.replace(/:(\w+)/g, '{$1}')}`),
    );
  subscribe('fastify.initialization', record);
  const { get } = await serve();
  unsubscribe('fastify.initialization', record);

  const { body: document } = await get('/openapi.json');
  const listed = operationsOf(document).map(({ method, path }) => `${method.toUpperCase()} ${path}`);
  expect(document.openapi).toBe('3.1.0');
  expect(listed.sort()).toEqual(routes.filter((route) => /^(?!HEAD)\w+ \/v1\//.test(route)).sort());
});

test('the document gives parameters their types and bounds, and says which bodies are optional', async () => {
  const { paths } = (await (await serve()).get('/openapi.json')).body;
  expect(paths['/v1/runs'].get.parameters).toContainEqual({
    name: 'limit',
    in: 'query',
    schema: { type: 'integer', minimum: 1, maximum: 1000, default: 50 },
  });
  expect(paths['/v1/runs'].post.requestBody.required).toBe(true);
  expect(paths['/v1/tasks/{id}/approve'].post.requestBody.required).toBe(false);
});

test('real requests and responses of every operation match the document', async () => {
  const { core, send, get, park, as } = await serve({
    settings: `schedules: ${JSON.stringify({ yearly: { cron: '@yearly', ...echo() } })}`,
  });
  const { body: document } = await get('/openapi.json');
  const ajv = addFormats(new Ajv2020({ keywords: ['components'] }));
  const untried = new Set(operationsOf(document).map(({ operationId }) => operationId));
  const expectToFit = (value, { schema }) => {
    const validate = ajv.compile({ ...schema, components: document.components });
    expect(validate(value), JSON.stringify(validate.errors)).toBe(true);
  };

  async function check(name, status, { query = '', body = undefined, ...params } = {}) {
    const { method, path, requestBody, responses } = operationsOf(document).find(
      ({ operationId }) => operationId === name,
    );
    const answer = await send(path.replace(/\{(\w+)\}/g, (_, param) => params[param]) + query, {
      method: method.toUpperCase(),
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    expect(answer.status).toBe(status);
    expectToFit(answer.body, responses[status].content[answer.headers.get('content-type').split(';')[0]]);
    if (status !== 200) return;
    if (body) expectToFit(body, requestBody.content['application/json']);
    // Parsing drops the fields that the schema does not name.
    expect(OPERATIONS[name].response.parse(answer.body)).toEqual(answer.body);
    untried.delete(name);
  }

  const stream = await as().listen('/v1/task-events');
  const [first, second, third] = await park(refund('r1', { calls: 3 }), 3);
  const [nested] = await park(refund('r2', { agentRef: 'manager' }));
  await check('publishDefinition', 200, { body: spec('scribe') });
  await check('publishDefinition', 422, { body: { file: 'a.md', source: '' } });
  await check('listDefinitions', 200);
  await check('getDefinition', 200, { kind: 'agent', ref: 'scribe@1' });
  await check('getDefinition', 404, { kind: 'agent', ref: 'scribe@2' });
  await check('listCapabilities', 200);
  await check('getSignIn', 200);
  await check('requestTokens', 501, { body: { grant_type: 'refresh_token', refresh_token: 'r' } });
  await check('getUser', 200);
  await check('sendMessage', 200, { body: { name: 'paid', correlationKey: 7 } });
  await check('sendSignal', 200, { body: { uri: 'door://front', value: 1 } });
  await check('startRun', 200, {
    query: '?wait=30',
    body: echo('Hi.', { conversationId: 'c', context: {} }),
  });
  await check('startRun', 409, { body: echo('Hi.', { id: 'r1' }) });
  await check('getRun', 200, { id: nested.runId });
  await check('getRun', 404, { id: 'no.run' });
  await check('publishDefinition', 200, {
    body: { file: 'a.cmmn', source: caseFile([todo('a', { manual: true })]) },
  });
  await check('startRun', 200, { body: { id: 'c1', type: 'case:start', input: { caseRef: 'claim' } } });
  await check('getPlan', 200, { id: 'c1' });
  await check('commandCase', 200, { id: 'c1', body: { action: 'start', item: 'a' } });
  await check('commandCase', 409, { id: 'c1', body: { action: 'start', item: 'a' } });
  await check('getFleet', 200);
  await check('listTasks', 200);
  await check('getTask', 200, nested);
  await check('claimTask', 200, first);
  await check('releaseTask', 200, first);
  await check('approveTask', 200, { id: first.id, body: { comment: 'Fine.', revision: 1 } });
  await check('approveTask', 409, first);
  await check('reassignTask', 200, { id: third.id, body: { groups: ['legal'] } });
  await check('reviseTask', 200, { id: third.id, body: { comment: 'Less.' } });
  await check('rejectTask', 200, second);
  await check('getRunJournal', 200, { id: 'r1' });
  await check('forkRun', 200, { id: 'r1', body: { at: 1 } });
  await check('cancelRun', 200, { id: 'r2' });
  await check('listRunEvents', 200, { id: 'r1' });
  await check('listRuns', 200, { query: '?limit=3' });
  await check('listUsage', 200);
  await check('listRuns', 400, { query: '?limit=none' });

  await core.broker.deadLetters.add({ source: 'agent.run', reason: 'Unreadable.', body: Buffer.from('{') });
  const [letter] = (await get('/v1/dead-letters')).body.items;
  await check('listDeadLetters', 200);
  await check('getDeadLetter', 200, letter);
  await check('replayDeadLetter', 409, letter);
  await check('dropDeadLetter', 200, letter);
  await core.broker.deadLetters.add({
    source: 'inbox.events',
    reason: 'Unreadable.',
    body: Buffer.from('{'),
  });
  await check('replayDeadLetter', 200, (await get('/v1/dead-letters')).body.items[0]);

  await check('triggerSchedule', 200, { name: 'yearly', body: { id: 'now' } });
  await check('pauseSchedule', 200, { name: 'yearly' });
  await check('resumeSchedule', 200, { name: 'yearly' });
  await check('listSchedules', 200);

  await check('pause', 200, { body: { target: 'provider:gemini', reason: 'It is down.' } });
  await check('listPauses', 200);
  await check('resume', 200, { target: 'provider:gemini' });
  await check('resume', 404, { target: 'provider:gemini' });

  const [doubt] = await park(refund('r3', { agentRef: 'mailer' }));
  await check('getTask', 200, doubt);
  await check('replyToTask', 200, { id: doubt.id, body: { value: 'Sent.' } });
  await check('startRun', 200, { body: echo('Busy.', { id: 'r4' }) });
  await expect.poll(async () => (await get('/v1/runs/r4')).body.incident).toBeDefined();
  await check('retryRun', 200, { id: 'r4' });
  await check('deleteRun', 200, { id: 'r4' });
  await check('getConversation', 200, { id: 'c', query: '?from=end' });
  await check('getConversation', 404, { id: 'd' });
  await check('deleteConversation', 200, { id: 'c' });
  await check('deleteConversation', 404, { id: 'c' });
  await check('eraseByContext', 200, { body: { context: { tenant: 'acme' } } });

  await expect.poll(() => stream.events.map(({ type }) => type)).toContain('task.reassigned');
  for (const event of stream.events) expect(taskEvent.parse(event)).toEqual(event);
  expect([...untried]).toEqual([
    'followRunText',
    'sendChatMessage',
    'resumeChat',
    'followTasks',
    'requestTokens',
  ]);
});
