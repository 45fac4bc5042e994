import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { loadConfig } from '@pawl/config';
import { surveyNats, surveyRedis } from '@pawl/host';
import { PROVIDERS } from '@pawl/kernel';
import { PawlClientProxy } from '@pawl/nest';
import { makeCertificate, startNats, startRedis } from '@pawl/servers';
import { firstValueFrom } from 'rxjs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { model, tag } from '../../../libs/machines/bpmn/reader/src/model.fixture.ts';
import { calling, DONE, pay, shop, World } from '../world.fixture.ts';

const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };

// The limits are never reached, but keeping count of them needs permissions too.
const world = new World('mesh', () => ({
  maxBacklog: 1000,
  quotas: [{ provider: 'anthropic', concurrency: 100 }],
}));
let dir, tls, stranger, env;

const urlOf = (user) => `tls://${user}:secret-${user}@localhost:${world.nats.port}`;

async function connectAs(user) {
  const nats = await connect({ servers: `localhost:${world.nats.port}`, user, pass: `secret-${user}`, tls });
  onTestFinished(() => nats.close());
  return nats;
}

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'pawl-tls-'));
  [tls, stranger] = await Promise.all([makeCertificate(dir, 'ours'), makeCertificate(dir, 'theirs')]);
  const page = await readFile(new URL('../../../docs/nats-security.md', import.meta.url), 'utf8');
  const variables = [
    ...[...SERVICES, 'billing'].map((user) => `${user.toUpperCase()}_PASSWORD = "secret-${user}"`),
    `TLS_CA = "${tls.caFile}"\nTLS_CERT = "${tls.certFile}"\nTLS_KEY = "${tls.keyFile}"`,
  ];
  const config = [...variables, /```conf\n(.*?)```/s.exec(page)[1]].join('\n');
  [world.nats, world.redis] = await Promise.all([startNats({ config }), startRedis({ tls })]);

  env = { PAWL_NATS_URL: urlOf('gateway'), PAWL_REDIS_URL: `rediss://localhost:${world.redis.port}` };
  for (const prefix of ['PAWL_NATS', 'PAWL_REDIS']) {
    Object.assign(env, {
      [`${prefix}_CA`]: tls.caFile,
      [`${prefix}_CERT`]: tls.certFile,
      [`${prefix}_KEY`]: tls.keyFile,
    });
  }
  await world.prepare(env);
  const start = (service) => world.start([service], { config: { natsUrl: urlOf(service) } });
  await start('reducer');
  await Promise.all(SERVICES.filter((service) => service !== 'reducer').map(start));
});

afterAll(async () => {
  await world.close();
  await rm(dir, { recursive: true });
  expect(world.logs.filter((line) => /permission/i.test(line))).toEqual([]);
});

test('a caller starts a run, cannot forge its approval or its result, and gets the real one', async () => {
  const agentRef = await world.agent(GATED, [calling(pay('a')), DONE]);
  const [billing, inside] = [await connectAs('billing'), await connectAs('reducer')];
  const heard = [];
  billing.subscribe('agent.event.billing.r1', { callback: (_, message) => heard.push(message.json().type) });
  const proxy = new PawlClientProxy({ url: urlOf('billing'), tls, caller: 'billing' });
  onTestFinished(() => proxy.close());
  await billing.flush();
  const result = firstValueFrom(proxy.send('agent.run', { id: 'r1', agentRef, prompt: 'Go.' }));
  await world.tasks({ id: 'r1' });
  const [task] = (await world.pawl.tasks.list()).items;

  const forged = JSON.stringify({ id: 'r1', status: 'completed', output: { text: 'Forged.' } });
  const targets = [
    'agent.result.billing.r0',
    'pawl.queue.inbox.commands.forged',
    'pawl.queue.reducer.inputs.forged',
    'pawl.journal.v2.run.r1',
  ];
  for (const subject of [
    ...targets,
    'agent.result.billing.r1',
    'agent.run',
    'agent.run.shipping',
    '$JS.API.STREAM.MSG.GET.PAWL_JOURNAL',
  ]) {
    await expect(billing.request(subject, forged)).rejects.toThrow(/Permissions Violation for Publish/);
  }

  // NATS lets a reply subject through unchecked. The acknowledgement must stay in the caller's account.
  const { streams } = await jetstreamManager(inside);
  const sequences = () =>
    Promise.all(
      ['INBOX', 'REDUCER', 'JOURNAL', 'RESULTS'].map(
        async (name) => (await streams.info(`PAWL_${name}`)).state.last_seq,
      ),
    );
  await expect
    .poll(async () => (await streams.info('PAWL_INBOX')).state)
    .toMatchObject({ last_seq: 1, messages: 0 });
  const before = await sequences();
  for (const reply of targets) billing.publish('agent.run.billing', 'Not a start.', { reply });
  await expect.poll(async () => (await world.pawl.deadLetters.list()).items).toHaveLength(targets.length);
  expect(await sequences()).toEqual(before);
  expect(world.tags).toEqual([]);
  // From inside the account, an acknowledgement does land in a stream.
  inside.publish('pawl.blob.control', '', { reply: targets[0] });
  await expect.poll(sequences).not.toEqual(before);

  await world.pawl.tasks.approve(task.id);
  expect(await result).toMatchObject({ status: 'completed', startedBy: 'billing', output: DONE });
  expect(world.tags).toEqual(['a']);
  await expect.poll(() => heard).toEqual(expect.arrayContaining(['task.opened', 'agent.text']));
});

test('a caller hears nothing of the runs of others, and cancels its own', async () => {
  const billing = await connectAs('billing');
  for (const subject of ['agent.result.>', 'pawl.signal.>', 'task.event.>']) {
    expect(String(await billing.subscribe(subject).closed)).toMatch(/Permissions Violation for Subscription/);
  }
  const agentRef = await world.agent(GATED, [calling(pay('a'))]);
  await billing.request('agent.run.billing', JSON.stringify({ id: 'r2', agentRef, prompt: 'Go.' }));
  await world.tasks({ id: 'r2' });
  await billing.request('agent.cancel.billing', JSON.stringify({ id: 'r2' }));
  expect((await world.end({ id: 'r2' })).status).toBe('cancelled');
});

test("a caller's message reaches its process", async () => {
  const source = model('invoice', tag('receiveTask', { id: 'wait', messageRef: 'message.paid' }));
  await world.pawl.publish({ file: 'invoice.bpmn', source });
  const billing = await connectAs('billing');
  const results = billing.subscribe('process.result.billing.p1', { max: 1 });
  await billing.request(
    'process.start.billing',
    JSON.stringify({ id: 'p1', processRef: 'invoice', variables: { key: 1 } }),
  );
  await billing.request('process.message.billing', JSON.stringify({ name: 'paid', correlationKey: 1 }));
  for await (const result of results) expect(result.json().status).toBe('completed');
});

test('the start of every kind of run reaches a stream in the account of Pawl', async () => {
  const [billing, inside] = [await connectAs('billing'), await connectAs('reducer')];
  const { streams } = await jetstreamManager(inside);
  const subjects = [
    'ai.generate.*',
    'workflow.run.*',
    'process.start.*',
    'process.message.*',
    'case.start.*',
  ];
  const { config } = await streams.info('PAWL_INTAKE');
  await streams.update('PAWL_INTAKE', { subjects: [...new Set([...config.subjects, ...subjects])] });
  for (const subject of subjects) {
    expect((await billing.request(subject.replace('*', 'billing'), '{}')).json().stream).toBe('PAWL_INTAKE');
  }
});

test.each(['model', 'tool'])(
  'the %s worker may not publish an approval, an entry or a result',
  async (user) => {
    const nats = await connectAs(user);
    for (const subject of [
      'pawl.queue.inbox.commands.x',
      'pawl.journal.v2.run.r1',
      'pawl.state.recovered',
      'agent.result.r1',
    ]) {
      await expect(nats.request(subject, '{}')).rejects.toThrow(/Permissions Violation for Publish/);
    }
  },
);

const CONSUMERS = {
  reducer: ['relay'],
  model: PROVIDERS.map((name) => `model-${name}`),
  tool: ['tool-shop'],
};

test.each(SERVICES.filter((service) => service !== 'reducer'))(
  "the %s service creates no consumer of the journal, and uses none of another's",
  async (user) => {
    const nats = await connectAs(user);
    const others = Object.entries(CONSUMERS).flatMap(([owner, names]) => (owner === user ? [] : names));
    const subjects = [
      '$JS.API.CONSUMER.CREATE.PAWL_JOURNAL',
      ...['CREATE', 'DURABLE.CREATE', 'DELETE'].map((verb) => `$JS.API.CONSUMER.${verb}.PAWL_JOURNAL.mine`),
      ...others.flatMap((name) => [
        `$JS.API.CONSUMER.MSG.NEXT.PAWL_JOURNAL.${name}`,
        `$JS.ACK.PAWL_JOURNAL.${name}.1.1.1.1.0`,
        `$JS.ACK._.account.PAWL_JOURNAL.${name}.1.1.1.1.0`,
      ]),
    ];
    for (const subject of subjects)
      await expect(nats.request(subject, '{}')).rejects.toThrow(/Permissions Violation for Publish/);
  },
);

test('the inbox may count the queues, which is what an autoscaler reads', async () => {
  const metrics = async () => (await fetch(`${world.urls(['inbox'])[0]}/metrics`)).text();
  await expect.poll(metrics).toContain('pawl_queue_demand{queue="tool.shop"} 0');
  await expect.poll(metrics).toContain('pawl_queue_demand{queue="reducer.relay"} 0');
  await expect.poll(metrics).not.toMatch(/^pawl_collector_up.* 0$/m);
});

test('a live run is read back, and erased with its fork, under the permissions', async () => {
  world.handlers.set('large', () => 'x'.repeat(70_000));
  const fields = { ...GATED, allowedToolNamespaces: ['shop', 'pay'] };
  const agentRef = await world.agent(fields, [calling(shop('large')), calling(pay('b'))]);
  const start = { id: 'e1', agentRef, prompt: 'Go.', conversationId: 'chat' };
  await (await connectAs('billing')).request('agent.run.billing', JSON.stringify(start));
  await world.tasks(start);
  expect((await world.pawl.conversations.get('chat')).items[1].calls[0].result).toHaveLength(70_000);
  const fork = await world.pawl.runs.fork('e1', { at: 1 });
  expect(await world.pawl.runs.delete('e1', { waitSeconds: 30 })).toEqual({ status: 'erased', runs: 1 });
  await expect(world.pawl.runs.retry(fork.id)).rejects.toMatchObject({ code: 'RUN_NOT_FOUND' });
});

test('timers, large values, the fleet, dead letters and retention work under the permissions', async () => {
  world.handlers.set('large', () => 'x'.repeat(70_000));
  const fields = { ...GATED, allowedToolNamespaces: ['shop', 'pay'], deadlineSeconds: 2 };
  const run = await world.run(await world.agent(fields, [calling(shop('large')), calling(pay('b'))]));
  expect(run.error.code).toBe('AGENT_TIMEOUT');
  expect((await world.pawl.fleet()).processes).toHaveLength(SERVICES.length);
  await world.pawl.deadLetters.drop((await world.pawl.deadLetters.list()).items[0].id);

  await world.stop(['timer']);
  const streams = { replicas: 1, retentionDays: 0.00001 };
  await world.start(['timer'], { config: { natsUrl: urlOf('timer'), streams } });
  await expect.poll(async () => (await world.pawl.runs.list({ status: 'failed' })).items).toEqual([]);
  const { streams: stored } = await jetstreamManager(await connectAs('reducer'));
  const directEntries = async () =>
    (await stored.info('PAWL_JOURNAL', { subjects_filter: `pawl.journal.model-anthropic.${run.id}` })).state
      .subjects;
  await expect.poll(directEntries).toBeUndefined();
});

test('schedules and the replay of dead letters work under the permissions', async () => {
  const input = { agentRef: await world.agent({}, [DONE]), prompt: 'x'.repeat(70_000) };
  const often = { cron: '* * * * * *', timeZone: 'UTC', type: 'agent:run', input, catchUp: 'latest' };
  await world.stop(['timer', 'gateway']);
  for (const service of ['timer', 'gateway']) {
    const streams = { replicas: 1, retentionDays: 30 };
    await world.start([service], { config: { natsUrl: urlOf(service), streams, schedules: { often } } });
  }
  const { deadLetters, schedules } = world.pawl;
  await expect.poll(async () => (await schedules.list()).items[0].lastRun?.status).toBe('completed');
  await schedules.pause('often');
  await schedules.trigger('often');

  await (await connectAs('billing')).request('agent.run.billing', 'not JSON');
  const last = async () => (await deadLetters.list()).items.at(-1);
  await expect.poll(last).toMatchObject({ source: 'agent.run.billing', bytes: 8 });
  const { id } = await last();
  await deadLetters.replay(id);
  await expect.poll(async () => Number((await last())?.id)).toBeGreaterThan(Number(id));
});

test('a server that the authority does not vouch for is not used', async () => {
  const survey = (config) =>
    Promise.allSettled([surveyNats(config.natsUrl, config), surveyRedis(config.redisUrl, config)]);
  expect(await survey(await loadConfig(env, dir))).toMatchObject([
    { status: 'fulfilled' },
    { status: 'fulfilled' },
  ]);
  const refusals = await survey(
    await loadConfig({ ...env, PAWL_NATS_CA: stranger.caFile, PAWL_REDIS_CA: stranger.caFile }, dir),
  );
  for (const { reason } of refusals) expect(reason.message).toMatch(/self.signed certificate/);
});

test('files that cannot work are refused at the start, by name', async () => {
  const refusal = (change) => expect(loadConfig({ ...env, ...change }, dir)).rejects;
  await refusal({ PAWL_NATS_CA: 'missing.pem' }).toThrow(/PAWL_NATS_CA must be .*ENOENT/);
  await refusal({ PAWL_REDIS_CA: tls.keyFile }).toThrow('PAWL_REDIS_CA must be');
  await refusal({ PAWL_NATS_KEY: stranger.keyFile }).toThrow('PAWL_NATS_CERT and PAWL_NATS_KEY must be');
  await refusal({ PAWL_NATS_KEY: '' }).toThrow('Set both');
  await refusal({ PAWL_REDIS_URL: 'redis://localhost' }).toThrow('rediss://');
});
