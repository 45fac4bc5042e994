import { describe, expect, test } from 'vitest';
import { listen, startProxy } from '../http/servers.fixture.ts';
import { bedrockSite } from './bedrock.ts';
import { frame, startBedrock } from './fronts.fixture.ts';
import { openSandbox } from './sandbox.fixture.ts';

const MODEL = 'us.anthropic.claude-sonnet-4-5-20250929-v1:0';
const KEYS = { region: 'eu-west-1', accessKeyId: 'AKIDSHOP', secretAccessKey: 'aws-secret/0123456789' };
const SESSION = { ...KEYS, accessKeyId: 'ASIASHOP', sessionToken: 'session-token+0123456789==' };
const API_KEY = 'bedrock-api-key-0123456789';

const variablesOf = ({ accessKeyId, secretAccessKey, sessionToken }) => ({
  AWS_ACCESS_KEY_ID: accessKeyId,
  AWS_SECRET_ACCESS_KEY: secretAccessKey,
  AWS_SESSION_TOKEN: sessionToken,
});

async function setUp(access, editFrames?) {
  const [worker, bedrock] = [await openSandbox(), await startBedrock(access, editFrames)];
  worker.set({ AWS_ENDPOINT_URL_BEDROCK_RUNTIME: bedrock.origin, AWS_REGION: KEYS.region });
  return { worker, bedrock, target: { provider: 'anthropic', model: MODEL, baseURL: bedrock.origin } };
}

// These only read an address. Nothing is sent.
describe("the worker's AWS credentials", () => {
  const env = { AWS_ENDPOINT_URL_BEDROCK_RUNTIME: 'https://gateway.example/shop', AWS_REGION: 'eu-west-1' };

  test.each([
    ['https://bedrock-runtime.us-east-1.amazonaws.com', 'bedrock', 'us-east-1'],
    ['https://bedrock-runtime-fips.us-gov-west-1.amazonaws.com/', 'bedrock', 'us-gov-west-1'],
    ['https://bedrock-mantle.ap-northeast-1.api.aws/anthropic', 'bedrock-mantle', 'ap-northeast-1'],
    ['https://gateway.example/shop/', 'bedrock', 'eu-west-1'],
  ])('are for %s', (url, service, region) => {
    expect(bedrockSite(new URL(url), env)).toMatchObject({ service, region });
  });

  test.each([
    'http://bedrock-runtime.us-east-1.amazonaws.com',
    'https://bedrock-runtime.us-east-1.amazonaws.com:8443',
    'https://bedrock-runtime.us-east-1.amazonaws.com.example',
    'https://bedrock-runtime.s3-us-west-2.amazonaws.com',
    'https://gateway.example/shopper',
    'https://gateway.example/shop/..%2Fother',
  ])('are not for %s', (url) => {
    expect(bedrockSite(new URL(url), env)).toBeUndefined();
  });

  test('do not reach another server', async () => {
    const { worker, target } = await setUp(SESSION);
    const other = await listen((_, outgoing) => outgoing.writeHead(403).end());
    worker.set({ ...variablesOf(SESSION), AWS_BEARER_TOKEN_BEDROCK: API_KEY });
    await worker.ask({ ...target, baseURL: other.origin });
    expect(Object.keys(other.requests[0].headers).join()).not.toMatch(/authorization|amz/);
  });
});

test.each([
  ['keys', KEYS, MODEL],
  ['a session', SESSION, 'arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1b2'],
])('requests are signed with %s from the variables', async (_, access, model) => {
  const { worker, bedrock, target } = await setUp(access);
  worker.set(variablesOf(access));
  await worker.expectToolLoop({ ...target, model });
  expect(bedrock.model.requests.map((seen) => seen.model)).toEqual([model, model]);
  expect(JSON.parse(bedrock.requests[1].body).messages.at(-1).content.at(-1)).toHaveProperty('cache_control');
});

test("requests to Bedrock's Chat Completions are signed too", async () => {
  const { worker, bedrock } = await setUp(KEYS);
  worker.set(variablesOf(KEYS));
  await worker.expectToolLoop({
    provider: 'openai',
    model: 'openai.gpt-oss-20b-1:0',
    baseURL: `${bedrock.origin}/openai/v1`,
  });
});

test.each([
  [{ AWS_BEARER_TOKEN_BEDROCK: API_KEY }, undefined],
  [{ AWS_BEARER_TOKEN_BEDROCK: 'unused', PAWL_SECRET_BEDROCK: API_KEY }, 'BEDROCK'],
])('an API key in %j comes before the chain', async (variables, secretRef) => {
  const { worker, target } = await setUp({ key: API_KEY });
  worker.set({ ...variablesOf(KEYS), ...variables });
  await worker.expectToolLoop({ ...target, secretRef });
});

test('a profile is read again once its keys are denied, and the denial shows none of them', async () => {
  const { worker, target } = await setUp(KEYS);
  const writeProfile = ({ accessKeyId, secretAccessKey, sessionToken = '' }) =>
    worker.write(
      'aws-credentials',
      `[shop]\naws_access_key_id=${accessKeyId}\naws_secret_access_key=${secretAccessKey}\n` +
        (sessionToken && `aws_session_token=${sessionToken}\n`),
    );
  worker.set({ AWS_PROFILE: 'shop' });
  await writeProfile(SESSION);
  const { error } = await worker.ask(target);
  expect(error.message).toContain('"x-amz-security-token":"***"');
  expect(error.message).not.toMatch(/ASIASHOP|Signature=\w/);
  await writeProfile(KEYS);
  await worker.expectToolLoop(target);
});

test('with no credentials, the error says what to set and nothing is sent', async () => {
  const { worker, bedrock, target } = await setUp(KEYS);
  expect(await worker.ask(target)).toMatchObject({
    error: { reason: 'credentials', message: expect.stringContaining('AWS_BEARER_TOKEN_BEDROCK') },
    retry: 'bounded',
  });
  expect(bedrock.requests).toEqual([]);
});

describe('with a web identity', () => {
  const IDENTITY = 'identity-token-0123456789';
  const ASSUMED = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
    <AccessKeyId>${SESSION.accessKeyId}</AccessKeyId><SecretAccessKey>${SESSION.secretAccessKey}</SecretAccessKey>
    <SessionToken>${SESSION.sessionToken}</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
    </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;

  async function withSts(status, xml) {
    const set = await setUp(SESSION);
    const sts = await listen((_, outgoing) =>
      outgoing.writeHead(status, { 'content-type': 'text/xml' }).end(xml),
    );
    set.worker.set({
      AWS_ENDPOINT_URL_STS: sts.origin,
      AWS_MAX_ATTEMPTS: '1',
      AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/pawl',
      AWS_WEB_IDENTITY_TOKEN_FILE: await set.worker.write('identity', IDENTITY),
    });
    return { ...set, sts };
  }

  test('the role is assumed once, through the proxy', async () => {
    const [{ worker, sts, target }, proxy] = [await withSts(200, ASSUMED), await startProxy()];
    worker.set({ HTTP_PROXY: proxy.origin });
    await worker.expectToolLoop(target);
    expect(sts.requests.map(({ body }) => new URLSearchParams(String(body)).get('WebIdentityToken'))).toEqual(
      [IDENTITY],
    );
    expect(proxy.seen).toHaveLength(3);
  });

  test.each([
    [403, 'AccessDenied', 'credentials', 'bounded'],
    [400, 'Throttling', 'unavailable', 'transient'],
    [503, 'ServiceUnavailable', 'unavailable', 'transient'],
  ])("STS's %i %s is %s, and its words are not shown", async (status, code, reason, retry) => {
    const xml = `<ErrorResponse><Error><Code>${code}</Code><Message>${IDENTITY}</Message></Error></ErrorResponse>`;
    const { worker, target } = await withSts(status, xml);
    const fault = await worker.ask(target);
    expect(fault).toMatchObject({ error: { reason, message: expect.stringContaining(code) }, retry });
    expect(fault.error.message).not.toContain(IDENTITY);
  });
});

describe('an event stream', () => {
  async function stream(editFrames) {
    const { worker, target } = await setUp({ key: API_KEY }, editFrames);
    worker.set({ AWS_BEARER_TOKEN_BEDROCK: API_KEY });
    return worker.ask(target, { onText: () => undefined });
  }

  test.each([
    ['throttlingException', 'rate_limited', 'transient'],
    ['serviceUnavailableException', 'unavailable', 'transient'],
    ['modelStreamErrorException', 'unavailable', 'bounded'],
    ['validationException', 'bad_request', undefined],
  ])('that ends in %s is %s', async (name, reason, retry) => {
    const exception = frame(
      { ':message-type': 'exception', ':exception-type': name },
      { message: 'Not now.' },
    );
    const fault = await stream(([first]) => [first, exception]);
    expect(fault.error).toMatchObject({ reason, message: expect.stringContaining('Not now.') });
    expect(fault.retry).toBe(retry);
  });

  test.each([
    ['is cut inside a frame', ([first, second]) => [first, second.subarray(0, 30)], /Truncated/],
    ['has a wrong checksum', ([first, ...rest]) => [first.fill(0, first.length - 4), ...rest], /checksum/],
  ])('that %s gives no turn, and is tried again', async (_, edit, words) => {
    expect(await stream(edit)).toMatchObject({
      error: { message: expect.stringMatching(words) },
      retry: 'transient',
    });
  });
});
