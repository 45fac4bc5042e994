// This file resets modules, which would break later files in its worker. Options of its own get it a worker to itself.
// @vitest-environment-options { "resetsModules": true }
import Anthropic from '@anthropic-ai/sdk';
import { startFakeProvider } from '@pawl/fake-providers';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { resolveEndpoint } from './endpoint.ts';
import { FORMATS, serve } from './provider.fixture.ts';

const USUAL = { ANTHROPIC_API_KEY: 'usual-a', OPENAI_API_KEY: 'usual-o', GEMINI_API_KEY: 'usual-g' };

/** A server that takes any key or none. */
async function openServer(reply = () => ({ text: 'Done.' })) {
  const fake = await startFakeProvider({ reply });
  onTestFinished(() => fake.close());
  return fake;
}

describe.each([
  ['anthropic', 'https://api.anthropic.com', 'ANTHROPIC_API_KEY', { authorization: 'Bearer usual-a' }],
  ['openai', 'https://api.openai.com', 'OPENAI_API_KEY', { authorization: 'Bearer usual-o' }],
  ['gemini', 'https://generativelanguage.googleapis.com', 'GEMINI_API_KEY', { 'x-goog-api-key': 'usual-g' }],
])("%s's own endpoint", (provider, origin, variable, headers) => {
  test('gets the usual variable', async () => {
    expect(await resolveEndpoint({ provider }, USUAL)).toMatchObject({ origin, headers });
  });

  test('names that variable when it is missing', async () => {
    await expect(resolveEndpoint({ provider }, { ...USUAL, [variable]: '' })).rejects.toMatchObject({
      code: 'SECRET_ERROR',
      message: expect.stringContaining(variable),
    });
  });

  test('never falls back to it from a secretRef', async () => {
    await expect(resolveEndpoint({ provider, secretRef: 'X' }, USUAL)).rejects.toThrow('PAWL_SECRET_X');
  });
});

test.each(FORMATS)("%s: a baseURL gets no key, and the SDKs' variables change nothing", async (format) => {
  const [server, elsewhere] = [await openServer(), await openServer()];
  const custom = 'X-Extra: injected\nAuthorization: Bearer injected\nUser-Agent: injected';
  const variables = {
    ...USUAL,
    ANTHROPIC_BASE_URL: elsewhere.baseURL('anthropic'),
    OPENAI_BASE_URL: elsewhere.baseURL('openai'),
    GOOGLE_GEMINI_BASE_URL: elsewhere.baseURL('gemini'),
    GOOGLE_GENAI_USE_VERTEXAI: 'true',
    ANTHROPIC_CUSTOM_HEADERS: custom,
    OPENAI_CUSTOM_HEADERS: custom,
    ANTHROPIC_AUTH_TOKEN: 'injected',
    OPENAI_ORG_ID: 'injected',
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  // The SDKs read the environment when their clients are made.
  vi.resetModules();
  const { env, target, ask } = await (await import('./provider.fixture.ts')).serve(format);
  Object.assign(env, variables);

  const outcome = await ask({ target: { baseURL: server.baseURL(target.provider), secretRef: undefined } });

  expect(outcome.ok).toBe(true);
  expect(JSON.stringify(server.requests[0].headers)).not.toMatch(/usual|injected|authorization|api-key/);
  expect(elsewhere.connections).toBe(0);
});

test('the version header is the one that the Anthropic SDK writes its requests for', async () => {
  const server = await openServer();
  const baseURL = server.baseURL('anthropic');
  const sdk = new Anthropic({ apiKey: 'any', baseURL });
  await sdk.messages.create({ model: 'any', max_tokens: 1, messages: [{ role: 'user', content: 'Go.' }] });
  const { headers } = await resolveEndpoint({ provider: 'anthropic', baseURL }, {});
  expect(headers['anthropic-version']).toBe(server.requests[0].headers['anthropic-version']);
});

test('the login and the query of a baseURL are sent, and kept out of errors', async () => {
  const server = await openServer(({ url, headers }) => ({
    status: 403,
    body: `ana.lee:p@ss-word ${headers.authorization} ${url}`,
  }));
  const baseURL = `${server.baseURL('openai').replace('//', '//ana.lee:p%40ss-word@')}/?token=long+token%3D&v=3`;
  const { ask } = await serve('chat');

  const { error } = await ask({ target: { baseURL, secretRef: undefined } });

  expect(server.requests).toMatchObject([
    {
      url: '/v1/chat/completions?token=long+token%3D&v=3',
      headers: { authorization: `Basic ${btoa('ana.lee:p@ss-word')}` },
    },
  ]);
  expect(error.message).toContain('HTTP 403 ***:*** Basic *** /v1/chat/completions?token=***&***');
});

test.each(['localhost:11434', 'ftp://ana:hunter2@127.0.0.1', ''])(
  'the baseURL %j is refused',
  async (baseURL) => {
    const { ask } = await serve('chat');
    const { error } = await ask({ target: { baseURL } });
    expect(error).toMatchObject({ reason: 'bad_request', message: expect.stringContaining('http://') });
    expect(error.message).not.toContain('hunter2');
  },
);

test.each([[undefined], ['first\nsecond']])(
  'the key %j is a SECRET_ERROR, and nothing is sent',
  async (key) => {
    const { fake, env, ask } = await serve('chat');
    env.PAWL_SECRET_KEY = key;
    const error = { code: 'SECRET_ERROR', message: expect.not.stringContaining('second') };
    expect(await ask()).toEqual({ ok: false, error });
    expect(fake.connections).toBe(0);
  },
);
