import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { coded } from '../call.fixture.ts';
import { HTTP_LIMITS } from './connector.ts';
import { redirect, request, serve } from './http.fixture.ts';

const gzipped = (bytes) => (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bytes);

function drip(response) {
  const timer = setInterval(() => response.write('.'), 10);
  response.on('close', () => clearInterval(timer));
}

test.each([200, 302, 404, 429, 503])('the status %i is a result', async (status) => {
  const { url } = await serve((response) =>
    response.writeHead(status, { 'Set-Cookie': ['a=1', 'b=2'] }).end('é'),
  );
  expect(await request({ url })).toEqual({
    ok: true,
    value: { status, headers: expect.objectContaining({ 'set-cookie': 'a=1, b=2' }), body: 'é' },
  });
});

test('a response without a body has an empty one', async () => {
  const { url } = await serve();
  expect(await request({ url, method: 'HEAD' })).toMatchObject({ value: { status: 200, body: '' } });
});

test('a compressed body at the limit fits in a result, whatever its bytes', async () => {
  const { url } = await serve(gzipped(gzipSync(Buffer.alloc(HTTP_LIMITS.bodyBytes))));
  expect((await request({ url })).value.body).toHaveLength(HTTP_LIMITS.bodyBytes);
});

test.each([
  [
    'is one byte too long',
    (response) => response.end(Buffer.alloc(HTTP_LIMITS.bodyBytes + 1)),
    'HTTP_TOO_LARGE',
  ],
  ['unpacks past the limit', gzipped(gzipSync(Buffer.alloc(HTTP_LIMITS.bodyBytes * 16))), 'HTTP_TOO_LARGE'],
  ['cannot be unpacked', gzipped('plain text'), 'HTTP_CONNECTION_FAILED'],
  ['breaks off', (response) => response.write('a', () => response.destroy()), 'HTTP_CONNECTION_FAILED'],
  ['redirects for ever', redirect(302, '/'), 'HTTP_TOO_MANY_REDIRECTS'],
])('a response that %s is a coded error', async (_, respond, code) => {
  const { url } = await serve(respond);
  expect(await request({ url })).toEqual(coded(code, expect.any(String)));
});

test.each([
  ['never starts', () => {}],
  ['drips without end', drip],
])('a response that %s times out', async (_, respond) => {
  const { url } = await serve(respond);
  expect(await request({ url }, { limits: { seconds: 0.2 } })).toEqual(
    coded('HTTP_TIMEOUT', expect.stringContaining('may have taken effect')),
  );
});

test('a look-up that never ends times out', async () => {
  const resolve = () => new Promise(() => {});
  expect(await request({ url: 'http://app.test' }, { resolve, limits: { seconds: 0.2 } })).toEqual(
    coded('HTTP_TIMEOUT', expect.any(String)),
  );
});

test('a refused connection is a coded error', async () => {
  const { url, close } = await serve();
  close();
  expect(await request({ url })).toEqual(
    coded('HTTP_CONNECTION_FAILED', expect.stringMatching(/ECONNREFUSED/)),
  );
});

test.each([
  ['ENOTFOUND', 'HTTP_UNKNOWN_HOST', undefined],
  ['EAI_AGAIN', 'HTTP_UNKNOWN_HOST', undefined],
  ['EMFILE', 'TOOL_FAILED', 'transient'],
])('a look-up that fails with %s is %s', async (cause, code, retry) => {
  const resolve = () => Promise.reject(Object.assign(new Error(cause), { code: cause }));
  expect(await request({ url: 'http://app.test' }, { resolve })).toEqual({
    ...coded(code, expect.any(String)),
    retry,
  });
});

test('an abort closes the connection', async () => {
  const controller = new AbortController();
  let closed = false;
  const { url } = await serve((response) => {
    response.on('close', () => (closed = true));
    controller.abort();
  });
  await expect(request({ url }, { signal: controller.signal })).rejects.toThrow(/aborted/);
  await expect.poll(() => closed).toBe(true);
});

const latin1 = (text) => Buffer.from(text, 'latin1');

test.each([
  ['text/plain; charset=ISO-8859-1', latin1('Café \x80'), { body: 'Café €' }],
  ['text/csv;charset="Shift_JIS"', Buffer.from('93fa967b', 'hex'), { body: '日本' }],
  ['text/plain', Buffer.from('\ufeffé', 'utf16le'), { body: 'é' }],
  ['text/html', latin1('<meta charset=koi8-r>\xc4\xc1'), { body: '<meta charset=koi8-r>да' }],
  ['application/json', '{"id":9007199254740993}', { body: '{"id":9007199254740993}' }],
  ['image/png', latin1('\x89PNG'), { body: 'iVBORw==', encoding: 'base64', mediaType: 'image/png' }],
  ['text/plain', latin1('é'), { body: 'é', warning: expect.stringContaining('windows-1252') }],
  [
    'text/plain; charset=utf-8',
    latin1('aé'),
    { body: 'a\ufffd', warning: expect.stringContaining('U+FFFD') },
  ],
])(
  'a body of the type %s arrives as it was meant, or says that it did not',
  async (type, bytes, expected) => {
    const { url } = await serve((response) => response.writeHead(200, { 'content-type': type }).end(bytes));
    expect((await request({ url })).value).toEqual({ status: 200, headers: expect.anything(), ...expected });
  },
);

test('a body is not sent under a charset that it is not in', async () => {
  const { url, requests } = await serve();
  const headers = { 'content-type': 'text/plain; charset=latin1' };
  const outcome = await request({ url, method: 'POST', headers, body: 'Café' });
  expect([outcome, requests]).toEqual([coded('HTTP_INVALID_REQUEST', expect.stringContaining('latin1')), []]);
});

test.each([
  ['a broken connection', (response) => response.destroy()],
  ['a redirect that cannot be followed', redirect(303, 'mailto:kim@example.com')],
  ['too large an answer', (response) => response.end(Buffer.alloc(HTTP_LIMITS.bodyBytes + 1))],
])('a POST that meets %s says that it may have arrived', async (_, respond) => {
  const { url, requests } = await serve(respond);
  const { error, retry } = await request({ url, method: 'POST', body: 'pay' });
  expect([error.message, retry, requests.length]).toEqual([
    expect.stringContaining('may have arrived'),
    undefined,
    1,
  ]);
});

test('a POST that found no server does not say that it may have arrived', async () => {
  const { url, close } = await serve();
  close();
  expect((await request({ url, method: 'POST' })).error.message).toMatch(/ECONNREFUSED [\d.:]+$/);
});
