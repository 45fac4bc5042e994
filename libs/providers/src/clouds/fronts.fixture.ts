// What each cloud checks and changes, in front of the strict servers. No SDK has a part in these.
import { createHash, createHmac } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { startFakeProvider } from '@pawl/fake-providers';
import { onTestFinished } from 'vitest';
import { forward, listen, relay, sendJson } from '../http/servers.fixture.ts';
import { toolLoop } from './sandbox.fixture.ts';

class Refusal extends Error {
  constructor(
    readonly status,
    message,
  ) {
    super(message);
  }
}

function demand(condition, status, message) {
  if (!condition) throw new Refusal(status, message);
}

/** A denial quotes the request's headers, as a careless server would. */
async function startFront(handle) {
  const model = await startFakeProvider({ reply: toolLoop });
  onTestFinished(() => model.close());
  const callModel = (path, json, headers = {}) =>
    forward(model.baseURL('anthropic') + path, { method: 'POST', headers, body: JSON.stringify(json) });
  const front = await listen(async (seen, outgoing) => {
    try {
      await handle(seen, JSON.parse(seen.body), outgoing, callModel);
    } catch (error) {
      sendJson(outgoing, error.status ?? 500, { message: error.message, got: seen.headers });
    }
  });
  return { ...front, model };
}

function callClaude(callModel, model, headers, { anthropic_version, ...body }) {
  demand(anthropic_version, 400, 'anthropic_version: Field required');
  demand(!headers['anthropic-version'], 400, 'The version belongs in the body');
  for (const key of ['model', 'cache_control']) demand(!(key in body), 400, `${key} is not a field here`);
  // A marker is no part of the prefix that thinking is signed over.
  const unmarked = JSON.parse(JSON.stringify(body), (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return callModel('/v1/messages', { ...unmarked, model }, { 'anthropic-version': anthropic_version });
}

export function startAzure({ key = undefined, token = undefined }) {
  return startFront(async ({ url, headers }, json, outgoing, callModel) => {
    const v1 = /^\/openai\/v1(\/responses|\/chat\/completions)$/.exec(url);
    const dated =
      /^\/openai\/deployments\/[\w.-]+(\/chat\/completions)\?api-version=[\w-]+$/.exec(url) ??
      /^\/openai(\/responses)\?api-version=2025[\w-]+$/.exec(url);
    demand(v1 ?? dated, 404, 'Resource not found');
    const bearer = headers.authorization?.replace('Bearer ', '');
    const keyed = key && (headers['api-key'] === key || (v1 && bearer === key));
    demand(keyed || (token && bearer === token), 401, 'Access denied');
    relay(await callModel(`/v1${(v1 ?? dated)[1]}`, { ...json, include: undefined }), outgoing);
  });
}

export function startVertex({ key = undefined, token = undefined }) {
  return startFront(async ({ url, headers }, json, outgoing, callModel) => {
    const keyed = key && headers['x-goog-api-key'] === key;
    demand(keyed || (token && headers.authorization === `Bearer ${token}`), 401, 'UNAUTHENTICATED');
    const path = url.replace(/^\/v1\/projects\/shop\/locations\/us-east5/, '');
    if (path === '/endpoints/openapi/chat/completions')
      return relay(await callModel('/v1/chat/completions', json), outgoing);
    const [, publisher, model, action] = /^\/publishers\/(\w+)\/models\/([\w.@-]+):(.+)$/.exec(path) ?? [];
    if (publisher === 'google')
      return relay(await callModel(`/v1beta/models/${model}:${action}`, json), outgoing);
    demand(
      publisher === 'anthropic' && action === (json.stream ? 'streamRawPredict' : 'rawPredict'),
      404,
      'NOT_FOUND',
    );
    relay(await callClaude(callModel, model, headers, json), outgoing);
  });
}

/** `access` is read at each request. `editFrames` may change the frames of a stream. */
export function startBedrock(access, editFrames = (frames) => frames) {
  return startFront(async (seen, json, outgoing, callModel) => {
    if (access.key) demand(seen.headers.authorization === `Bearer ${access.key}`, 403, 'Invalid API key');
    else checkSignature(seen, access);
    if (seen.url === '/openai/v1/chat/completions')
      return relay(await callModel('/v1/chat/completions', json), outgoing);
    const [, model, streams] = /^\/model\/([^/]+)\/invoke(-with-response-stream)?$/.exec(seen.url) ?? [];
    demand(model, 404, 'UnknownOperationException');
    demand(!('stream' in json), 400, 'stream is not a field here');
    const body = { ...json, anthropic_beta: undefined, stream: Boolean(streams) };
    const answer = await callClaude(callModel, decodeURIComponent(model), seen.headers, body);
    if (!streams || answer.statusCode !== 200) return relay(answer, outgoing);

    const frames = [...(await text(answer)).matchAll(/^data: (.+)$/gm)].map(([, event]) =>
      frame(
        { ':message-type': 'event', ':event-type': 'chunk', ':content-type': 'application/json' },
        { bytes: Buffer.from(event).toString('base64'), p: 'abcdefgh' },
      ),
    );
    const bytes = Buffer.concat(editFrames(frames));
    outgoing.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' });
    // Chunks of HTTP need not end where frames do.
    for (let start = 0; start < bytes.length; start += 37) outgoing.write(bytes.subarray(start, start + 37));
    outgoing.end();
  });
}

/** One message of AWS's event stream: two lengths and their checksum, string headers, the payload, and a checksum. */
export function frame(headers, payload) {
  const number = (value, bytes) => Buffer.from(value.toString(16).padStart(2 * bytes, '0'), 'hex');
  const checked = (...parts) => Buffer.concat([...parts, number(crc32(Buffer.concat(parts)), 4)]);
  const head = Buffer.concat(
    Object.entries(headers).flatMap(([name, value]) => [
      ...[number(name.length, 1), Buffer.from(name)],
      ...[number(7, 1), number(value.length, 2), Buffer.from(value)],
    ]),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return checked(checked(number(16 + head.length + body.length, 4), number(head.length, 4)), head, body);
}

/** Signature Version 4, worked out from the request as it arrived. */
function checkSignature(
  { method, url, headers, body },
  { accessKeyId, secretAccessKey, sessionToken, region },
) {
  const [, id, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
      headers.authorization,
    ) ?? [];
  const time = headers['x-amz-date'];
  demand(
    id === accessKeyId && headers['x-amz-security-token'] === sessionToken,
    403,
    'The security token is invalid',
  );
  demand(scope === `${time.slice(0, 8)}/${region}/bedrock/aws4_request`, 403, 'The scope is wrong');
  demand(names.split(';').includes('host'), 403, 'Host must be signed');
  const hash = (data) => createHash('sha256').update(data).digest('hex');
  const hmac = (key, data) => createHmac('sha256', key).update(data).digest();
  const canonical = [
    ...[method, url.split('/').map(encodeURIComponent).join('/'), ''],
    ...names.split(';').map((name) => `${name}:${headers[name]}`),
    ...['', names, hash(body)],
  ].join('\n');
  const key = scope.split('/').reduce(hmac, `AWS4${secretAccessKey}`);
  const expected = hmac(key, ['AWS4-HMAC-SHA256', time, scope, hash(canonical)].join('\n'));
  demand(signature === expected.toString('hex'), 403, 'The signature does not match');
}
