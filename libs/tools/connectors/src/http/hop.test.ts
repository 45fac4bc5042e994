import { expect, test } from 'vitest';
import { coded } from '../call.fixture.ts';
import { redirect, request, serve } from './http.fixture.ts';

test('a request carries its JSON body and an idempotency key that the model cannot set', async () => {
  const { url, port, requests } = await serve();
  const headers = { 'X-Trace': 't', 'IDEMPOTENCY-KEY': 'mine', Host: 'other.test', 'Content-Length': '1' };
  await request({ url: `${url}/orders?a=1`, method: 'POST', headers, body: { sku: 'é' } });
  expect(requests).toMatchObject([
    {
      method: 'POST',
      url: '/orders?a=1',
      body: '{"sku":"é"}',
      headers: {
        'x-trace': 't',
        'idempotency-key': 'r1/1/0',
        'content-type': 'application/json',
        host: `127.0.0.1:${port}`,
      },
    },
  ]);
});

test.each([
  ['a relative URL', () => ({ url: '/orders' }), /whole http or https URL/],
  ['another scheme', () => ({ url: 'data:text/plain,a' }), /whole http or https URL/],
  [
    'a password in its URL',
    (url) => ({ url: url.replace('//', '//u:hunter2@') }),
    /no user name or password/,
  ],
  ['a line break in a header', (url) => ({ url, headers: { a: 'hunter2\r\nb: c' } }), /header "a"/],
  ['a control character in a header', (url) => ({ url, headers: { a: 'hunter2\u0001' } }), /header "a"/],
  ['a body on GET', (url) => ({ url, body: 'a' }), /GET request cannot have a body/],
])('a request with %s is not sent', async (_, args, message) => {
  const { url, requests } = await serve();
  const outcome = await request(args(url));
  expect(outcome).toEqual(coded('HTTP_INVALID_REQUEST', expect.stringMatching(message)));
  expect(outcome.error.message).not.toContain('hunter2');
  expect(requests).toEqual([]);
});

test.each([
  [301, 'POST', 'GET', ''],
  [302, 'PUT', 'PUT', 'text'],
  [303, 'PUT', 'GET', ''],
  [307, 'POST', 'POST', 'text'],
  [308, 'POST', 'POST', 'text'],
])('after a %i, %s goes on as %s', async (status, before, method, body) => {
  const target = await serve();
  const { url } = await serve(redirect(status, target.url));
  await request({ url, method: before, body: 'text' });
  expect(target.requests).toMatchObject([{ method, body }]);
});

test('credentials follow a redirect within the origin, and not beyond it', async () => {
  const other = await serve();
  const first = await serve((response, { url }) =>
    redirect(302, url === '/' ? '/next' : other.url)(response),
  );
  const credentials = { authorization: 'secret', cookie: 'secret', 'x-api-key': 'secret' };
  await request({ url: first.url, headers: { ...credentials, accept: 'text/csv' } });

  expect(first.requests[1]).toMatchObject({ url: '/next', headers: credentials });
  expect(other.requests).toMatchObject([{ headers: { accept: 'text/csv' } }]);
  expect(JSON.stringify(other.requests)).not.toContain('secret');
});

test('a redirect to another scheme is refused', async () => {
  const { url } = await serve(redirect(302, 'data:text/plain,a'));
  expect(await request({ url })).toEqual(
    coded('HTTP_INVALID_REQUEST', expect.stringMatching(/^The redirect/)),
  );
});
