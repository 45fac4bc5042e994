import { describe, expect, test } from 'vitest';
import { served, withBody, withOperation } from './api.fixture.ts';

const VALUES = ['blue', ['blue', 'black'], { R: 100, G: 200 }];
const INVALID = { ok: false, error: { code: 'TOOL_INVALID_ARGUMENTS' } };
const FILE = { type: 'file', mediaType: 'image/png', data: btoa('pixels'), name: 'a.png' };

const withParameter = (parameter) =>
  withOperation({
    path: parameter.in === 'path' ? '/things/{color}' : '/things',
    parameters: [{ name: 'color', schema: {}, ...parameter }],
  });

async function sent(document, args, settings = {}) {
  const { call, requests } = await served(document, settings);
  expect(await call(args)).toMatchObject({ ok: true });
  return requests[0];
}

describe('a parameter', () => {
  test.each([
    ['path', undefined, undefined, ['/blue', '/blue,black', '/R,100,G,200']],
    ['path', 'simple', true, ['/blue', '/blue,black', '/R=100,G=200']],
    ['path', 'label', false, ['/.blue', '/.blue,black', '/.R,100,G,200']],
    ['path', 'label', true, ['/.blue', '/.blue.black', '/.R=100.G=200']],
    ['path', 'matrix', false, ['/;color=blue', '/;color=blue,black', '/;color=R,100,G,200']],
    ['path', 'matrix', true, ['/;color=blue', '/;color=blue;color=black', '/;R=100;G=200']],
    ['query', undefined, undefined, ['?color=blue', '?color=blue&color=black', '?R=100&G=200']],
    ['query', 'form', false, ['?color=blue', '?color=blue,black', '?color=R,100,G,200']],
    ['query', 'spaceDelimited', false, ['?color=blue', '?color=blue%20black', '?color=R%20100%20G%20200']],
    ['query', 'pipeDelimited', false, ['?color=blue', '?color=blue%7Cblack', '?color=R%7C100%7CG%7C200']],
    [
      'query',
      'deepObject',
      true,
      ['?color=blue', '?color%5B0%5D=blue&color%5B1%5D=black', '?color%5BR%5D=100&color%5BG%5D=200'],
    ],
  ])('in a %s is written in the style %s, with explode %s', async (location, style, explode, expected) => {
    const { call, requests } = await served(withParameter({ in: location, style, explode }));
    for (const color of VALUES) await call({ color });
    expect(requests.map(({ url }) => url)).toEqual(expected.map((end) => `/v1/things${end}`));
  });

  test.each([
    ['header', false, 'color', ['blue', 'blue,black', 'R,100,G,200']],
    ['header', true, 'color', ['blue', 'blue,black', 'R=100,G=200']],
    ['cookie', false, 'cookie', ['color=blue', 'color=blue,black', 'color=R,100,G,200']],
    ['cookie', true, 'cookie', ['color=blue', 'color=blue; color=black', 'R=100; G=200']],
  ])('in a %s is written with explode %s', async (location, explode, header, expected) => {
    const { call, requests } = await served(withParameter({ in: location, explode }));
    for (const color of VALUES) await call({ color });
    expect(requests.map(({ headers }) => headers[header])).toEqual(expected);
  });

  test('keeps reserved characters only with allowReserved, and never those that would end it', async () => {
    const color = 'a/b:c%20&key=1#+é';
    expect((await sent(withParameter({ in: 'query' }), { color })).url).toBe(
      '/v1/things?color=a%2Fb%3Ac%2520%26key%3D1%23%2B%C3%A9',
    );
    expect((await sent(withParameter({ in: 'query', allowReserved: true }), { color })).url).toBe(
      '/v1/things?color=a/b:c%20%26key=1%23%2B%C3%A9',
    );
  });

  test('with content is sent as JSON', async () => {
    const asJson = { schema: undefined, content: { 'application/json': { schema: { type: 'object' } } } };
    const color = { é: [1] };
    const { url } = await sent(withParameter({ in: 'query', ...asJson }), { color });
    expect(new URLSearchParams(url.split('?')[1]).get('color')).toBe('{"é":[1]}');
    const { headers } = await sent(withParameter({ in: 'header', ...asJson }), { color });
    expect(JSON.parse(headers.color)).toEqual(color);
  });

  test('that is a 64-bit id may be given as its digits', async () => {
    const document = withParameter({ in: 'path', schema: { type: 'integer', format: 'int64' } });
    expect((await sent(document, { color: '9007199254740993' })).url).toBe('/v1/things/9007199254740993');
  });

  test('whose name is used twice is named by its location', async () => {
    const parameters = [
      { name: 'id', in: 'path' },
      { name: 'id', in: 'query' },
      { name: 'body', in: 'query' },
    ];
    const requestBody = { content: { 'application/json': {} } };
    const document = withOperation({ method: 'put', path: '/things/{id}', parameters, requestBody });
    const request = await sent(document, { path_id: 1, query_id: 2, query_body: 3, body: [4] });
    expect(request).toMatchObject({ url: '/v1/things/1?id=2&body=3', body: '[4]' });
  });
});

describe('an argument cannot', () => {
  test.each(['..', '.', '', '../admin', 'a/b', 'a\\b', '%2e%2e', 'a%2Fb', '..;', null, []])(
    'lead to another path as %j',
    async (color) => {
      const { call, requests } = await served(withParameter({ in: 'path' }));
      expect(await call({ color })).toMatchObject(INVALID);
      expect(requests).toEqual([]);
    },
  );

  test('start a query or a fragment from a path', async () => {
    expect((await sent(withParameter({ in: 'path' }), { color: 'a?b#c' })).url).toBe('/v1/things/a%3Fb%23c');
  });

  test('climb, even where slashes are allowed', async () => {
    const { call, requests } = await served(withParameter({ in: 'path' }), { allowSlashes: ['color'] });
    expect(await call({ color: 'a/../../b' })).toMatchObject(INVALID);
    await call({ color: 'a/b' });
    expect(requests.map(({ url }) => url)).toEqual(['/v1/things/a%2Fb']);
  });

  test('reach an operation that was not selected', async () => {
    const { paths } = withParameter({ in: 'path' });
    const { call, requests } = await served(
      { paths: { ...paths, '/things/export': { get: {} } } },
      { operations: ['op'] },
    );
    expect((await call({ color: 'export' })).error.message).toContain(
      'another operation, GET /things/export',
    );
    await call({ color: 'exports' });
    expect(requests.map(({ url }) => url)).toEqual(['/v1/things/exports']);
  });

  test("replace a query that the operation's path fixes", async () => {
    const parameters = [{ name: 'filter', in: 'query', schema: { type: 'object' } }];
    const { call, requests } = await served(withOperation({ path: '/things?action=list', parameters }));
    expect(await call({ filter: { action: 'delete' } })).toMatchObject(INVALID);
    await call({ filter: { color: 'red' } });
    expect(requests.map(({ url }) => url)).toEqual(['/v1/things?action=list&color=red']);
  });

  test('break a header or a cookie', async () => {
    const { call } = await served(withParameter({ in: 'header' }));
    expect(await call({ color: 'a\r\nhost: b' })).toMatchObject(INVALID);
    expect((await sent(withParameter({ in: 'cookie' }), { color: 'a; b=c\n' })).headers.cookie).toBe(
      'color=a%3B%20b%3Dc%0A',
    );
  });

  test('set a credential, the host or a configured header', async () => {
    const inHeaders = ['Authorization', 'Host', 'X-Forwarded-Host', 'X-HTTP-Method-Override', 'X-Team'];
    const parameters = [
      ...inHeaders.map((name) => ({ name, in: 'header' })),
      { name: 'key', in: 'query' },
      { name: 'filter', in: 'query', schema: { type: 'object' } },
    ];
    const components = { securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'key' } } };
    const { tools, call, requests } = await served(withOperation({ parameters }, { components }), {
      headers: { 'x-team': 'a' },
    });
    expect(Object.keys(tools.op.schema.properties)).toEqual(['filter']);
    for (const args of [
      { key: 'a' },
      { filter: { key: 'a' } },
      { filter: { 'KEY[]': 'a' } },
      { filter: { _method: 'DELETE' } },
    ])
      expect(await call(args)).toMatchObject(INVALID);
    expect(requests).toEqual([]);
  });
});

describe('a body', () => {
  test('is JSON where that is offered, under its own media type', async () => {
    const content = {
      'application/xml': {},
      'application/json-patch+json': {},
      'application/merge-patch+json': {},
    };
    const request = await sent(withOperation({ method: 'patch', requestBody: { content } }), {
      body: { a: null },
    });
    expect(request).toMatchObject({
      body: '{"a":null}',
      headers: { 'content-type': 'application/merge-patch+json' },
    });
  });

  test('that is a form follows the encoding of each field', async () => {
    const encoding = { deep: { style: 'deepObject' }, csv: { explode: false } };
    const body = {
      a: 'x y&',
      list: [1, 2],
      object: { b: 1 },
      deep: { c: [{ d: 2 }] },
      csv: [3, 4],
      none: null,
    };
    const request = await sent(withBody('application/x-www-form-urlencoded', { encoding }), { body });
    expect(decodeURIComponent(request.body)).toBe(
      'a=x y&&list=1&list=2&object={"b":1}&deep[c][0][d]=2&csv=3,4',
    );
    expect(new URLSearchParams(request.body).get('a')).toBe('x y&');
  });

  test.each([{ type: 'string', format: 'binary' }, { contentMediaType: 'image/png' }])(
    'that is multipart takes a file part for %j',
    async (binary) => {
      const schema = { properties: { photos: { type: 'array', items: binary } } };
      const { call, requests } = await served(withBody('multipart/form-data', { schema }));
      expect(await call({ body: { photos: ['text'] } })).toMatchObject(INVALID);
      expect(await call({ body: { photos: [{ ...FILE, data: 'no base64!' }] } })).toMatchObject(INVALID);
      await call({ body: { photos: [FILE, FILE], note: 'a\nb', count: 2, meta: { a: 1 } } });

      const [{ body, headers }] = requests;
      const form = await new Response(body, {
        headers: { 'content-type': headers['content-type'] },
      }).formData();
      expect(form.getAll('photos')).toMatchObject([{ name: 'a.png', type: 'image/png' }, { name: 'a.png' }]);
      expect(await form.get('photos').text()).toBe('pixels');
      expect(['note', 'count', 'meta'].map((name) => form.get(name))).toEqual(['a\nb', '2', '{"a":1}']);
    },
  );

  test('of any other type is text or a file', async () => {
    expect(
      await sent(withBody('application/xml', { schema: { type: 'object' } }), { body: '<a/>' }),
    ).toMatchObject({
      body: '<a/>',
      headers: { 'content-type': 'application/xml' },
    });
    expect(await sent(withBody('image/*', {}), { body: FILE })).toMatchObject({
      body: 'pixels',
      headers: { 'content-type': 'image/png' },
    });
  });
});
