import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import * as zlib from 'node:zlib';
import { LIMITS } from '@pawl/kernel';
import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { KEY, serve } from '../provider.fixture.ts';
import { forward, listen, relay } from './servers.fixture.ts';
import { useCertificate } from './tls.fixture.ts';

const DONE = { text: 'Done, café.' };

/** A gateway in front of a strict server. `answer` is also given a function that fetches that server's response. */
async function gateway(answer, { reply = DONE, format = 'chat', tls = undefined } = {}) {
  const { fake, ask } = await serve(format, reply);
  const upstream = (seen) => forward(`${fake.baseURL('anthropic')}${seen.url.replace(/\/$/, '')}`, seen);
  const front = await listen((seen, outgoing) => answer(seen, outgoing, upstream), tls);
  const baseURL = format === 'chat' ? `${front.origin}/v1` : front.origin;
  return { ...front, baseURL, ask: (request = {}) => ask({ ...request, target: { baseURL } }) };
}

const rewriting = (headers, edit) => async (seen, outgoing, upstream) => {
  const answer = await upstream(seen);
  const body = edit(await buffer(answer));
  outgoing
    .writeHead(answer.statusCode, { 'content-type': answer.headers['content-type'], ...headers })
    .end(body);
};
const encoding = (name, compress) => rewriting({ 'content-encoding': name }, compress);
const redirecting = (status) => async (seen, outgoing, upstream) =>
  seen.url.endsWith('/')
    ? relay(await upstream(seen), outgoing)
    : outgoing.writeHead(status, { location: `${seen.url}/` }).end('Moved.');

/** A 303 leads to a result that is fetched with GET. */
function seeOther() {
  let result;
  return async (seen, outgoing, upstream) => {
    if (seen.method === 'GET') return relay(result, outgoing);
    result = await upstream(seen);
    outgoing.writeHead(303, { location: '/result' }).end();
  };
}

test.each([
  ['gzip', encoding('gzip', zlib.gzipSync)],
  ['gzip without its trailer', encoding('GZIP', (body) => zlib.gzipSync(body).subarray(0, -8))],
  ['deflate', encoding('deflate', zlib.deflateSync)],
  ['raw deflate', encoding('deflate', zlib.deflateRawSync)],
  ['Brotli', encoding('br', zlib.brotliCompressSync)],
  ['two encodings', encoding('gzip, br', (body) => zlib.brotliCompressSync(zlib.gzipSync(body)))],
  ['an encoding that is none', encoding('utf-8', (body) => body)],
  ['a byte order mark', rewriting({}, (body) => `\uFEFF${body}`)],
  ['a 307', redirecting(307)],
  ['a 308', redirecting(308)],
  ['a 303', seeOther()],
])("an answer with %s is read, whole or streamed, as OpenAI's SDK reads it", async (_, answer) => {
  const { baseURL, ask } = await gateway(answer);
  const sdk = new OpenAI({ baseURL, apiKey: KEY, maxRetries: 0 });
  const { choices } = await sdk.chat.completions.create({
    model: 'm',
    messages: [{ role: 'user', content: 'Go.' }],
  });
  expect(choices[0].message.content).toBe(DONE.text);

  let streamed = '';
  expect(await ask()).toMatchObject({ value: DONE });
  expect(await ask({ onText: (text) => (streamed += text) })).toMatchObject({ value: DONE });
  expect(streamed).toBe(DONE.text);
});

test.each(['text/plain', 'application/json'])('a stream that is labelled %s is read', async (type) => {
  const { ask } = await gateway(rewriting({ 'content-type': type }, (body) => body));
  expect(await ask({ onText: () => undefined })).toMatchObject({ value: DONE });
});

test('a compressed stream shows its text before it ends', async () => {
  const shown = new EventTarget();
  const midway = once(shown, 'text');
  const { ask } = await gateway(
    async (seen, outgoing, upstream) => {
      outgoing.writeHead(200, { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' });
      (await upstream(seen)).pipe(zlib.createGzip({ flush: zlib.constants.Z_SYNC_FLUSH })).pipe(outgoing);
    },
    { reply: { ...DONE, midway: () => midway } },
  );
  expect(await ask({ onText: () => shown.dispatchEvent(new Event('text')) })).toMatchObject({ value: DONE });
});

test('a compressed error is classified by its words', async () => {
  const reply = { status: 400, body: { error: { code: 'context_length_exceeded' } } };
  const { ask } = await gateway(encoding('gzip', zlib.gzipSync), { reply });
  expect((await ask()).error.reason).toBe('context_too_long');
});

test('the limit on a body counts its bytes once they are decompressed', async () => {
  const member = zlib.gzipSync(Buffer.alloc(LIMITS.valueBytes, ' '), { level: 1 });
  const { ask } = await gateway(encoding('gzip', () => Buffer.concat(Array(5).fill(member))));
  expect((await ask()).error).toMatchObject({
    reason: 'malformed',
    message: expect.stringContaining('more than'),
  });
});

test('a body that is not what its encoding says is tried only a few times', async () => {
  const { ask } = await gateway(encoding('gzip', (body) => body));
  expect(await ask()).toMatchObject({ error: { reason: 'malformed' }, retry: 'bounded' });
});

test('a compressed body that breaks off is a passing fault', async () => {
  const { ask } = await gateway((_, outgoing) => {
    outgoing.writeHead(200, { 'content-encoding': 'gzip' });
    outgoing.write(zlib.gzipSync('{"choices":').subarray(0, 15), () => outgoing.destroy());
  });
  expect(await ask()).toMatchObject({ error: { reason: 'unavailable' }, retry: 'transient' });
});

describe('a redirect', () => {
  const certificate = useCertificate();
  const to = (origin) => (seen, outgoing) => outgoing.writeHead(307, { location: origin + seen.url }).end();

  test.each(['chat', 'gemini'])('to another origin takes no key along, for %s', async (format) => {
    const elsewhere = await listen((_, outgoing) => outgoing.writeHead(401).end());
    const { requests, ask } = await gateway(to(elsewhere.origin), { format });
    await ask();
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
    expect(JSON.stringify(elsewhere.requests[0].headers)).not.toContain(KEY);
  });

  test('from HTTPS to HTTP is not followed', async () => {
    const plain = await listen((_, outgoing) => outgoing.end());
    const { ask } = await gateway(to(plain.origin), { tls: certificate });
    expect((await ask()).error.message).toContain('HTTP 307');
    expect(plain.requests).toEqual([]);
  });
});
