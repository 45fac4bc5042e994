import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { echo, refund, serve, spec } from '../gateway.fixture.ts';
import { OPERATIONS } from './operations.ts';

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
      ({ method, url }) => void routes.push(`${method} ${url.replace(':id', '{id}')}`),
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
  const { get, post, park } = await serve();
  const { body: document } = await get('/openapi.json');
  const ajv = addFormats(new Ajv2020({ keywords: ['components'] }));
  const untried = new Set(operationsOf(document).map(({ operationId }) => operationId));
  const expectToFit = (value, { schema }) => {
    const validate = ajv.compile({ ...schema, components: document.components });
    expect(validate(value), JSON.stringify(validate.errors)).toBe(true);
  };

  async function check(name, status, { id, query = '', body } = {}) {
    const { method, path, requestBody, responses } = operationsOf(document).find(
      ({ operationId }) => operationId === name,
    );
    const answer = await (method === 'get' ? get : post)(path.replace('{id}', id) + query, body);
    expect(answer.status).toBe(status);
    expectToFit(answer.body, responses[status].content[answer.headers.get('content-type').split(';')[0]]);
    if (status !== 200) return;
    if (body) expectToFit(body, requestBody.content['application/json']);
    // Parsing drops the fields that the schema does not name.
    expect(OPERATIONS[name].response.parse(answer.body)).toEqual(answer.body);
    untried.delete(name);
  }

  const [first, second] = await park(refund('r1', { calls: 2 }), 2);
  const [nested] = await park(refund('r2', { agentRef: 'manager' }));
  await check('publishDefinition', 200, { body: spec('scribe') });
  await check('publishDefinition', 422, { body: { file: 'a.md', source: '' } });
  await check('listCapabilities', 200);
  await check('startRun', 200, {
    query: '?wait=30',
    body: echo('Hi.', { conversationId: 'c', context: {} }),
  });
  await check('startRun', 409, { body: echo('Hi.', { id: 'r1' }) });
  await check('getRun', 200, { id: nested.runId });
  await check('getRun', 404, { id: 'no.run' });
  await check('listTasks', 200);
  await check('getTask', 200, nested);
  await check('claimTask', 200, first);
  await check('releaseTask', 200, first);
  await check('approveTask', 200, { id: first.id, body: { comment: 'Fine.', revision: 1 } });
  await check('approveTask', 409, first);
  await check('rejectTask', 200, second);
  await check('cancelRun', 200, { id: 'r2' });
  await check('listRunEvents', 200, { id: 'r1' });
  await check('listRuns', 200, { query: '?limit=3' });
  await check('listRuns', 400, { query: '?limit=none' });
  expect([...untried]).toEqual([]);
});
