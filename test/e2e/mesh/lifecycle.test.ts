import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { launch } from '../../../apps/cli/src/launch.ts';
import { calling, DONE, shop, useWorld } from '../world.fixture.ts';

const world = useWorld('mesh');
const SHOP = { allowedToolNamespaces: ['shop'] };
const HOUR = 3_600_000;
const log = { info() {}, warn() {}, error() {} };

async function another(services, options = {}) {
  const host = await launch({ config: world.config, log, port: 0, services, ...options });
  await host.ready;
  return host;
}

/** A request that the gateway has begun on: it has asked for the body. */
async function begun({ url }, path, method = 'GET') {
  const headers = { expect: '100-continue', 'content-type': 'application/json' };
  const sent = request(url + path, { method, headers });
  sent.flushHeaders();
  await once(sent, 'continue');
  const answer = once(sent, 'response').then(async ([got]) => [got.statusCode, (await json(got)).status]);
  return { sent, answer };
}

async function heldRun() {
  const release = world.hold('slow');
  const run = await world.begin(await world.agent(SHOP, [calling(shop('slow')), DONE]));
  await expect.poll(() => world.tags).toEqual(['slow']);
  return { run, release };
}

test('a stopping gateway refuses new requests, and answers one that it has begun on', async () => {
  const agentRef = await world.agent({}, [DONE]);
  const gateway = await another(['gateway']);
  const { sent, answer } = await begun(gateway, '/v1/runs?wait=30', 'POST');
  const stopped = gateway.stop(HOUR);
  const statuses = ['healthz', 'readyz', 'v1/runs'].map(
    async (path) => (await fetch(`${gateway.url}/${path}`)).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 503, 503]);
  sent.end(JSON.stringify({ type: 'agent:run', input: { agentRef, prompt: 'Go.' } }));
  expect(await answer).toEqual([200, 'completed']);
  await stopped;
});

test.each([
  ['half of the grace period', ['gateway'], 2000],
  ['no time, beside a worker', ['gateway', 'model'], HOUR],
])('a wait for a run that goes on gets %s, and then the run as it is', async (_, services, graceMs) => {
  const { run, release } = await heldRun();
  const gateway = await another(services);
  const { answer } = await begun(gateway, `/v1/runs/${run.id}?wait=60`);
  await gateway.stop(graceMs);
  expect(await answer).toEqual([200, 'running']);
  release();
  await world.end(run);
});

test('an event stream does not hold up a stop', async () => {
  const { run, release } = await heldRun();
  const gateway = await another(['gateway']);
  const stream = await fetch(`${gateway.url}/v1/runs/${run.id}/events`, {
    headers: { accept: 'text/event-stream' },
  });
  await gateway.stop(HOUR);
  await expect(stream.text()).rejects.toThrow('terminated');
  release();
  await world.end(run);
});

test.each([
  ['the grace period ends', (gateway) => gateway.stop(50)],
  ['a second signal comes', (gateway) => Promise.all([gateway.stop(HOUR), gateway.endGracePeriod()])],
])('a request that never ends is cut off when %s', async (_, stop) => {
  const gateway = await another(['gateway']);
  const { answer } = await begun(gateway, '/v1/runs', 'POST');
  await Promise.all([expect(answer).rejects.toThrow('socket hang up'), stop(gateway)]);
});

test('a worker takes only the providers and namespaces that it is given', async () => {
  const options = { providers: ['gemini'], namespaces: ['pay'], connectors: world.connectors() };
  const worker = await another(['model', 'tool'], options);
  onTestFinished(() => worker.stop(0));
  const { processes } = await world.pawl.fleet();
  expect(processes.find(({ services }) => services.length === 2).queues).toEqual([
    'model.gemini',
    'tool.pay',
  ]);
  await expect(another(['tool'], { namespaces: ['crm'] })).rejects.toThrow(
    'No connector or MCP server has the namespace "crm". There are: http.',
  );
});
