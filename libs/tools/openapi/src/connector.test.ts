import { expect, test } from 'vitest';
import { serve } from '../../connectors/src/http/http.fixture.ts';
import { load, withOperation } from './api.fixture.ts';

const SHOP = {
  paths: {
    '/orders': {
      get: { operationId: 'orders/list', tags: ['read'] },
      post: { operationId: 'orders/create' },
    },
    '/orders/{id}': { head: {}, put: { operationId: 'replace' }, delete: { operationId: '削除' } },
  },
};
const namesOf = async (...args) => Object.keys((await load(...args)).tools);

test('an operation without a usable operationId is named after what it has', async () => {
  expect(await namesOf(SHOP)).toEqual([
    'delete_orders_id',
    'head_orders_id',
    'orders_create',
    'orders_list',
    'replace',
  ]);
});

test('names that clash or are too long differ, whatever the order of the document', async () => {
  const ids = ['a_b', 'a.b', 'twice', 'twice', 'x'.repeat(70), 'x'.repeat(71)];
  const entries = ids.map((operationId, at) => [`/${at}`, { get: { operationId } }]);
  const { tools } = await load({ paths: Object.fromEntries(entries) });
  expect(Object.keys(tools)).toHaveLength(ids.length);
  expect(tools.a_b.description).toBe('GET /0');
  expect((await load({ paths: Object.fromEntries(entries.reverse()) })).tools).toEqual(tools);
});

test('operations and tags choose a part of the document', async () => {
  expect(await namesOf(SHOP, { operations: ['orders/*'] })).toEqual(['orders_create', 'orders_list']);
  expect(await namesOf(SHOP, { operations: ['replace'], tags: ['read'] })).toEqual([
    'orders_list',
    'replace',
  ]);
});

test('GET and HEAD are read-only, and other methods repeat only if listed', async () => {
  const { toolbox, tools } = await load(SHOP, { repeatable: ['replace'], timeoutSeconds: 7 });
  const all = Object.values(tools);
  expect(all.filter(({ readOnly }) => readOnly).map(({ name }) => name)).toEqual([
    'api:head_orders_id',
    'api:orders_list',
  ]);
  expect(all.map(({ name }) => toolbox.repeatable(name))).toEqual([false, true, false, true, true]);
  expect(toolbox.attemptSeconds('api:replace')).toBe(7);
});

test('references lead through other files, each from its own folder, and YAML merges apply', async () => {
  const files = {
    'my paths/a.yaml': 'get: { operationId: op, parameters: [{ $ref: "../parts/[b].json#/limit" }] }',
    'parts/[b].json': JSON.stringify({ limit: { name: 'limit', in: 'query', schema: { $ref: 'c.yml' } } }),
    'parts/c.yml': '$ref: d.yml#/small',
    'parts/d.yml': 'whole: &whole { type: integer, maximum: 99 }\nsmall: { <<: *whole, maximum: 9 }',
  };
  const { tools } = await load('\uFEFFopenapi: 3.0\r\npaths: { /a: { $ref: my paths/a.yaml } }', {}, files);
  expect(tools.op.schema.properties).toEqual({ limit: { type: 'integer', maximum: 9 } });
});

test('an operation that cannot be used costs only itself, and no address is fetched', async () => {
  const { url, requests } = await serve();
  const using = ($ref) => ({ get: { parameters: [{ name: 'a', in: 'query', schema: { $ref } }] } });
  const paths = {
    '/good': { get: { responses: { 200: { $ref: 'unneeded.yaml' } } } },
    '/item': { $ref: '#/nothing' },
    '/remote': using(`${url}/a.json`),
    '/missing': using('missing.yaml'),
    '/env': using('.env'),
    '/loop': using('#/x-loop'),
    '/style': { get: { parameters: [{ name: 'a', in: 'header', style: 'matrix' }] } },
    '/trace': { trace: {} },
  };
  const { tools, notices } = await load({ paths, 'x-loop': { $ref: '#/x-loop' } }, {}, { '.env': 'a: b' });
  expect(Object.keys(tools)).toEqual(['get_good']);
  expect(notices).toEqual(
    [
      '/item is left out. The $ref #/nothing cannot be followed',
      'Only local files are read',
      'missing.yaml cannot be followed. There is no such file',
      'Only JSON and YAML files are read',
      'get_loop (GET /loop) is left out',
      'a has the style matrix',
      'TRACE would send',
    ].map((text) => expect.stringContaining(text)),
  );
  expect(requests).toEqual([]);
});

test("without a baseURL, the nearest server is used with its variables' defaults", async () => {
  const { port, requests } = await serve();
  const servers = [{ url: 'http://127.0.0.1:{port}/v2', variables: { port: { default: port } } }];
  const { call } = await load(withOperation({ servers }, { servers: [{ url: '/' }] }), {
    baseURL: undefined,
  });
  await call();
  expect(requests).toMatchObject([{ url: '/v2/things' }]);
});

test.each([
  ['swagger: "2.0"', {}, 'This is Swagger 2'],
  ['openapi: 3.2.0', {}, 'has openapi: 3.2.0'],
  ['```yaml\nopenapi: 3.0.0\n```', {}, 'Markdown code fence'],
  ['<html>', {}, 'holds no JSON or YAML object'],
  ['openapi: 3.0.0\npaths: [a\nb: c', {}, /not valid JSON or YAML: .*\(\d+:\d+\)/],
  [Buffer.from('openapi: 3.0.0', 'utf16le'), {}, 'Save it as UTF-8'],
  [{ paths: {} }, {}, 'no operation that can be used'],
  [SHOP, { document: '/no/such.yaml' }, 'Cannot load openapi.api from /no/such.yaml: There is no such file.'],
  [SHOP, { baseURL: undefined }, 'Set baseURL'],
  [SHOP, { operations: ['order'] }, 'operations lists "order"'],
  [SHOP, { repeatable: ['order'] }, 'repeatable lists "order"'],
  [SHOP, { tags: ['write'] }, 'The tags are: read'],
  [SHOP, { allowSlashes: ['path'] }, 'allowSlashes lists "path"'],
  [SHOP, { security: { key: { secretRef: 'KEY' } } }, 'security names "key"'],
  [SHOP, { oauth: { clientId: 'a', secretRef: 'KEY' } }, 'oauth needs a tokenURL'],
])('a bad document or setting is refused with its cause: %#', async (document, settings, message) => {
  await expect(load(document, settings)).rejects.toThrow(message);
});
