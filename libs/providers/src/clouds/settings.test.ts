import { expect, test } from 'vitest';
import { listen, sendJson } from '../http/servers.fixture.ts';
import { CALL, results, user } from '../provider.fixture.ts';
import { startAzure, startBedrock, startVertex } from './fronts.fixture.ts';
import { openSandbox } from './sandbox.fixture.ts';

const KEY = 'cloud-key-0123456789';
const TEAM = 'team-secret-0123456789';
const AWS = { region: 'eu-west-1', accessKeyId: 'AKIDSHOP', secretAccessKey: 'aws-secret/0123456789' };
const HEADERS = { 'x-desk': 'returns', 'x-team': { secretRef: 'TEAM' } };

/** Each starts a cloud, and gives a target on it. */
const CLOUDS = {
  async azure(worker) {
    const front = await startAzure({ key: KEY });
    worker.set({ AZURE_OPENAI_ENDPOINT: front.origin, AZURE_OPENAI_API_KEY: KEY });
    return { front, target: { provider: 'openai', model: 'gpt-5.4', baseURL: `${front.origin}/responses` } };
  },
  async bedrock(worker) {
    const front = await startBedrock(AWS);
    worker.set({
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: front.origin,
      AWS_REGION: AWS.region,
      AWS_ACCESS_KEY_ID: AWS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: AWS.secretAccessKey,
    });
    const model = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';
    return { front, target: { provider: 'anthropic', model, baseURL: front.origin } };
  },
  async vertex(worker) {
    const front = await startVertex({ key: KEY });
    worker.set({ GOOGLE_VERTEX_BASE_URL: front.origin, PAWL_SECRET_VERTEX: KEY });
    const baseURL = `${front.origin}/v1/projects/shop/locations/us-east5`;
    return { front, target: { provider: 'gemini', model: 'gemini-3-pro', baseURL, secretRef: 'VERTEX' } };
  },
};

async function setUp(cloud) {
  const worker = await openSandbox();
  worker.set({ PAWL_SECRET_TEAM: TEAM });
  return { worker, ...(await CLOUDS[cloud](worker)) };
}

test.each([
  ['azure', { service_tier: 'flex' }, { reasoning: { effort: 'low' } }],
  ['bedrock', { max_tokens: 9000 }, { thinking: { budget_tokens: 1024 } }],
  [
    'vertex',
    { generationConfig: { maxOutputTokens: 9000 } },
    { generationConfig: { thinkingConfig: { thinkingLevel: 'LOW' } } },
  ],
])("%s gets a spec's effort, options and headers", async (cloud, providerOptions, effort) => {
  const { worker, front, target } = await setUp(cloud);
  await worker.expectToolLoop({ ...target, reasoningEffort: 'low', providerOptions, headers: HEADERS });
  const { body, headers } = front.requests[1];
  for (const part of [providerOptions, effort]) expect(JSON.parse(body)).toMatchObject(part);
  expect(headers).toMatchObject({ 'x-desk': 'returns', 'x-team': TEAM });
});

test.each(Object.keys(CLOUDS))("%s goes on from another model's call, as a fallback must", async (cloud) => {
  const { worker, front, target } = await setUp(cloud);
  const response = { text: 'Looking.', calls: [CALL], raw: null, finishReason: 'tool_calls' };
  const messages = [user('Go.'), { role: 'assistant', response }, results('A page.')];
  expect((await worker.ask({ ...target, reasoningEffort: 'low' }, { messages })).error).toBeUndefined();
  expect(front.model.requests).toMatchObject([{ messages: { 1: { calls: [CALL] } } }]);
});

test("Bedrock gets a spec's betas in the body, and its headers under the signature", async () => {
  const { worker, front, target } = await setUp('bedrock');
  await worker.ask({ ...target, headers: { ...HEADERS, 'anthropic-beta': 'one, two' } });
  expect(JSON.parse(front.requests[0].body).anthropic_beta).toEqual(['one', 'two']);
  expect(front.requests[0].headers.authorization).toMatch(/SignedHeaders=\S*x-desk;x-team/);
  expect(front.model.requests).toHaveLength(1);
});

test('an Azure deployment that refuses to give its reasoning is asked for it once', async () => {
  const worker = await openSandbox();
  const output = [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hi.' }] }];
  const azure = await listen(({ body }, outgoing) =>
    JSON.parse(body).include.length > 0
      ? sendJson(outgoing, 400, { error: { message: 'Encrypted content is not supported with this model.' } })
      : sendJson(outgoing, 200, { status: 'completed', output }),
  );
  const baseURL = `${azure.origin}/openai/responses?api-version=2025-04-01-preview`;
  const target = { provider: 'openai', model: 'gpt-5-chat', baseURL };
  const { value: response, error } = await worker.ask(target);
  expect(error).toBeUndefined();
  await worker.ask(target, { messages: [user('Go.'), { role: 'assistant', response }, user('More.')] });
  expect(azure.requests.map(({ body }) => JSON.parse(body).include.length)).toEqual([1, 0, 0]);
});

test("a redirect to another origin takes neither a signature nor a spec's headers along", async () => {
  const { worker, target } = await setUp('bedrock');
  const other = await listen((_, outgoing) => outgoing.writeHead(403).end());
  const gateway = await listen((_, outgoing) => outgoing.writeHead(307, { location: other.origin }).end());
  worker.set({ AWS_ENDPOINT_URL_BEDROCK_RUNTIME: gateway.origin });
  await worker.ask({ ...target, baseURL: gateway.origin, headers: HEADERS });
  const named = ({ headers }) => Object.keys(headers).filter((name) => /^(authorization|x-)/.test(name));
  expect(named(gateway.requests[0])).toEqual(expect.arrayContaining(['authorization', 'x-team']));
  expect(named(other.requests[0])).toEqual([]);
});
