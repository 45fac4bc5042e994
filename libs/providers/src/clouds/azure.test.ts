import { describe, expect, test } from 'vitest';
import { resolveEndpoint } from '../endpoint.ts';
import { listen, sendJson, startProxy } from '../http/servers.fixture.ts';
import { useCertificate } from '../http/tls.fixture.ts';
import { openaiApi } from '../openai-url.ts';
import { startAzure } from './fronts.fixture.ts';
import { openSandbox } from './sandbox.fixture.ts';

const KEY = 'azure-key-0123456789';
const TOKEN = 'entra-token-0123456789';
const CLIENT_SECRET = 'client-secret-0123456789';
const CHAT = '/openai/deployments/shop-4.1/chat/completions?api-version=2025-01-01-preview';
const RESPONSES = '/openai/responses?api-version=2025-04-01-preview';

const at = (baseURL, more = {}) => ({ provider: 'openai', model: 'shop-4.1', baseURL, ...more });

// These only work out an address. Nothing is sent.
test.each([
  ['https://shop.openai.azure.com/', undefined, 'responses', '/openai/v1'],
  ['https://shop.cognitiveservices.azure.com', 'chat', 'chat', '/openai/v1'],
  ['https://shop.services.ai.azure.com/api/projects/desk', undefined, 'responses', '/openai/v1'],
  ['https://shop.openai.azure.com/openai/v1/', undefined, 'chat', '/openai/v1'],
  ['https://shop.openai.azure.com/openai/v1/responses', undefined, 'responses', '/openai/v1'],
  [`https://shop.openai.azure.com${CHAT}`, 'responses', 'responses', '/openai/v1'],
  [`https://shop.openai.azure.com${RESPONSES}`, 'chat', 'chat', '/openai/v1'],
  [
    'https://shop.services.ai.azure.com/models/chat/completions?api-version=1',
    undefined,
    'chat',
    '/models?api-version=1',
  ],
  ['https://llm.example/v1/chat/completions', undefined, 'chat', '/v1'],
])('%s with the api %s means %s below %s', async (baseURL, api, spoken, base) => {
  const target = at(baseURL, { api, secretRef: 'AZURE' });
  const { basePath, query } = await resolveEndpoint(target, { PAWL_SECRET_AZURE: KEY });
  expect([openaiApi(target), basePath + query]).toEqual([spoken, base]);
});

test.each([CHAT, RESPONSES, '/openai/deployments/shop-4.1?api-version=2024-10-21', '/openai/v1/'])(
  'a key in secretRef works with the URL %s',
  async (path) => {
    const [worker, azure] = [await openSandbox(), await startAzure({ key: KEY })];
    worker.set({ PAWL_SECRET_AZURE: KEY });
    await worker.expectToolLoop(at(azure.origin + path, { secretRef: 'AZURE' }));
  },
);

test.each([
  ['gpt-5.6-shop', ['reasoning.encrypted_content']],
  ['gpt-4o', undefined],
])('the deployment %s is asked to include %j', async (model, include) => {
  const [worker, azure] = [await openSandbox(), await startAzure({ key: KEY })];
  worker.set({ PAWL_SECRET_AZURE: KEY });
  await worker.ask(at(azure.origin + RESPONSES, { model, secretRef: 'AZURE' }));
  expect(JSON.parse(azure.requests[0].body).include).toEqual(include);
});

test.each(['', CHAT])("the worker's key works at its endpoint, with the path %j", async (path) => {
  const [worker, azure] = [await openSandbox(), await startAzure({ key: KEY })];
  worker.set({
    AZURE_OPENAI_API_KEY: KEY,
    AZURE_OPENAI_ENDPOINT: `https://other.example, ${azure.origin}${path}`,
  });
  await worker.expectToolLoop(at(azure.origin + path));
});

test("a resource that the worker does not name gets none of its credentials, even on Azure's domain", async () => {
  const env = { AZURE_OPENAI_API_KEY: KEY, AZURE_OPENAI_ENDPOINT: 'https://shop.openai.azure.com' };
  const resolve = async (baseURL) => JSON.stringify(await resolveEndpoint(at(baseURL), env));
  expect(await resolve('https://shop.openai.azure.com')).toContain(KEY);
  expect(await resolve('https://other.openai.azure.com')).not.toContain(KEY);
  expect(await resolve('http://shop.openai.azure.com')).not.toContain(KEY);
});

describe('with Entra', () => {
  const certificate = useCertificate();

  async function setUp(
    answer = (outgoing) => sendJson(outgoing, 200, { access_token: TOKEN, expires_in: 3600 }),
  ) {
    const [worker, azure] = [await openSandbox(), await startAzure({ token: TOKEN })];
    const grants = [];
    const entra = await listen(({ method, body }, outgoing) => {
      const base = `${entra.origin}/shop`;
      if (method === 'GET') {
        return sendJson(outgoing, 200, {
          issuer: `${base}/v2.0`,
          authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
          token_endpoint: `${base}/oauth2/v2.0/token`,
          jwks_uri: `${base}/discovery/v2.0/keys`,
        });
      }
      grants.push(Object.fromEntries(new URLSearchParams(String(body))));
      answer(outgoing);
    }, certificate);
    worker.set({
      AZURE_AUTHORITY_HOST: entra.origin,
      AZURE_TENANT_ID: 'shop',
      AZURE_CLIENT_ID: 'pawl',
      AZURE_CLIENT_SECRET: CLIENT_SECRET,
      AZURE_OPENAI_ENDPOINT: azure.origin,
    });
    return { worker, azure, entra, grants, target: at(azure.origin + RESPONSES) };
  }

  test('one token serves several calls', async () => {
    const { worker, grants, target } = await setUp();
    await worker.expectToolLoop(target);
    expect(grants).toMatchObject([
      {
        client_secret: CLIENT_SECRET,
        scope: expect.stringContaining('https://cognitiveservices.azure.com/.default'),
      },
    ]);
  });

  test('the token is fetched through the proxy', async () => {
    const [{ worker, entra, target }, proxy] = [await setUp(), await startProxy()];
    worker.set({ HTTPS_PROXY: proxy.origin });
    await worker.expectToolLoop(target);
    expect(proxy.seen).toContain(new URL(entra.origin).host);
  });

  test('another server gets no token, and the denial says why', async () => {
    const { worker, grants } = await setUp();
    const other = await startAzure({ token: TOKEN });
    const { error } = await worker.ask(at(other.origin + CHAT));
    expect(error).toMatchObject({
      reason: 'credentials',
      message: expect.stringContaining('AZURE_OPENAI_ENDPOINT'),
    });
    expect(other.requests[0].headers).not.toHaveProperty('authorization');
    expect(grants).toEqual([]);
  });

  test('a token that is denied is not shown, and not used again', async () => {
    const { worker, grants, target } = await setUp((outgoing) =>
      sendJson(outgoing, 200, {
        access_token: grants.length === 1 ? 'revoked-token' : TOKEN,
        expires_in: 3600,
      }),
    );
    expect((await worker.ask(target)).error.message).toContain('Bearer ***');
    await worker.expectToolLoop(target);
  });

  test("a refused client secret is reported by Entra's code alone", async () => {
    const refusal = {
      error: 'invalid_client',
      error_description: `AADSTS7000215: ${CLIENT_SECRET} is wrong.`,
    };
    const { worker, target } = await setUp((outgoing) => sendJson(outgoing, 401, refusal));
    const { error } = await worker.ask(target);
    expect(error).toMatchObject({ reason: 'credentials', message: expect.stringContaining('AADSTS7000215') });
    expect(error.message).not.toContain(CLIENT_SECRET);
  });

  test('an outage of Entra is waited out', async () => {
    const { worker, target } = await setUp((outgoing) =>
      sendJson(outgoing, 400, { error: 'temporarily_unavailable' }),
    );
    expect(await worker.ask(target)).toMatchObject({ error: { reason: 'unavailable' }, retry: 'transient' });
  });
});
