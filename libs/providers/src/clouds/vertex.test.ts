import { expect, test } from 'vitest';
import { resolveEndpoint } from '../endpoint.ts';
import { UsageEstimate } from '../estimate.ts';
import { exchange } from '../exchange.ts';
import { listen, sendJson, startProxy } from '../http/servers.fixture.ts';
import { startVertex } from './fronts.fixture.ts';
import { openSandbox } from './sandbox.fixture.ts';
import { findVertex, isVertexHost } from './vertex.ts';

const TOKEN = 'ya29.access-token-0123456789';
const IDENTITY = 'identity-token-0123456789';
const LOCATION = '/v1/projects/shop/locations/us-east5';

const grant = (outgoing) =>
  sendJson(outgoing, 200, { access_token: TOKEN, token_type: 'Bearer', expires_in: 3600 });

/** Workload identity federation is the kind of default credentials whose file names its token endpoint. */
async function setUp(answer = grant, access = { token: TOKEN }) {
  const [worker, vertex] = [await openSandbox(), await startVertex(access)];
  const sts = await listen((_, outgoing) => answer(outgoing));
  const account = {
    type: 'external_account',
    audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/pool/providers/shop',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${sts.origin}/v1/token`,
    quota_project_id: 'billing',
    credential_source: { file: await worker.write('identity', IDENTITY) },
  };
  worker.set({
    GOOGLE_APPLICATION_CREDENTIALS: await worker.write('account.json', JSON.stringify(account)),
    GOOGLE_VERTEX_BASE_URL: vertex.origin,
  });
  return {
    worker,
    vertex,
    sts,
    target: { provider: 'gemini', model: 'gemini-3-pro', baseURL: vertex.origin + LOCATION },
  };
}

// These two only read an address. Nothing is sent.
test.each([
  ['https://aiplatform.googleapis.com', true],
  ['https://europe-west4-aiplatform.googleapis.com', true],
  ['https://aiplatform.eu.rep.googleapis.com', true],
  ['http://aiplatform.googleapis.com', false],
  ['https://aiplatform.googleapis.com.example', false],
  ['https://us-east5-aiplatform.storage.googleapis.com', false],
])("%s is Vertex's: %s", (url, expected) => {
  expect(isVertexHost(new URL(url))).toBe(expected);
});

test.each(['', '/v1/projects/shop', `${LOCATION}/endpoints/123`])(
  'the path %j is refused with the right form',
  (path) => {
    const url = new URL(`https://aiplatform.googleapis.com${path}`);
    expect(() => findVertex({ target: { provider: 'gemini' }, url, env: {}, hasKey: false })).toThrow(
      '/v1/projects/PROJECT/locations/LOCATION',
    );
  },
);

test.each([
  ['anthropic', 'claude-sonnet-4-5@20250929', ''],
  ['gemini', 'gemini-3-pro', ''],
  ['openai', 'meta/llama-4', '/endpoints/openapi'],
])(
  '%s works with the default credentials, and one token serves several calls',
  async (provider, model, path) => {
    const { worker, vertex, sts, target } = await setUp();
    await worker.expectToolLoop({ provider, model, baseURL: target.baseURL + path });
    expect(vertex.model.requests.map((seen) => seen.model)).toEqual([model, model]);
    expect(vertex.requests[0].headers['x-goog-user-project']).toBe('billing');
    expect(sts.requests.map(({ body }) => new URLSearchParams(String(body)).get('subject_token'))).toEqual([
      IDENTITY,
    ]);
  },
);

test('an API key in secretRef is used in their place', async () => {
  const { worker, sts, target } = await setUp(grant, { key: 'vertex-key' });
  worker.set({ PAWL_SECRET_VERTEX: 'vertex-key' });
  await worker.expectToolLoop({ ...target, secretRef: 'VERTEX' });
  expect(sts.requests).toEqual([]);
});

test('the token is fetched through the proxy', async () => {
  const [{ worker, sts, target }, proxy] = [await setUp(), await startProxy()];
  worker.set({ HTTP_PROXY: proxy.origin });
  await worker.expectToolLoop(target);
  expect(proxy.seen).toContain(new URL(sts.origin).host);
});

test('another server gets no token', async () => {
  const { worker, sts, target } = await setUp();
  const other = await startVertex({ token: TOKEN });
  await worker.ask({ ...target, baseURL: other.origin + LOCATION });
  expect(other.requests[0].headers).not.toHaveProperty('authorization');
  expect(sts.requests).toEqual([]);
});

test('no header turns the token towards another site', async () => {
  const { vertex, target } = await setUp();
  const endpoint = await resolveEndpoint(target, { GOOGLE_VERTEX_BASE_URL: vertex.origin });
  const request = {
    path: '/v1beta/models/m:generateContent',
    body: { contents: [{ parts: [{ text: 'Go.' }] }] },
  };
  const edited = { ...endpoint, headers: { Host: 'localhost' } };
  await exchange(edited, new AbortController().signal, (post) => post(request), new UsageEstimate());
  expect(vertex.requests[0].headers.host).toBe(new URL(vertex.origin).host);
});

test('a token that is denied is not shown', async () => {
  const { worker, target } = await setUp(grant, { token: 'another' });
  expect((await worker.ask(target)).error).toMatchObject({
    reason: 'credentials',
    message: expect.stringContaining('Bearer ***'),
  });
});

test.each([
  [400, 'invalid_grant', 'credentials', 'bounded'],
  [503, 'backend_failure', 'unavailable', 'transient'],
])("the token endpoint's %i %s is %s, and its words are not shown", async (status, code, reason, retry) => {
  const { worker, target } = await setUp((outgoing) =>
    sendJson(outgoing, status, { error: code, error_description: IDENTITY }),
  );
  const fault = await worker.ask(target);
  expect(fault).toMatchObject({ error: { reason }, retry });
  expect(fault.error.message).not.toContain(IDENTITY);
});

test('a broken key file is not quoted', async () => {
  const { worker, target } = await setUp();
  await worker.write('account.json', '{"private_key": hunter2}');
  const { error } = await worker.ask(target);
  expect(error).toMatchObject({
    reason: 'credentials',
    message: expect.stringContaining('GOOGLE_APPLICATION_CREDENTIALS'),
  });
  expect(error.message).not.toContain('hunter2');
});

test('a call that is cancelled does not wait for its token', async () => {
  const cancel = new AbortController();
  const { worker, target } = await setUp(() => cancel.abort(new Error('Cancelled.')));
  await expect(worker.ask(target, { signal: cancel.signal })).rejects.toThrow('Cancelled.');
});
