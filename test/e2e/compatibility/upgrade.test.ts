import { once } from 'node:events';
import { connect as connectTcp, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { jetstreamManager, type JetStreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { loadConfig } from '@pawl/config';
import { Core } from '@pawl/runtime';
import { expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { openPorts } from '../../../libs/host/src/open-ports.ts';
import { wire } from '../../../libs/protocol/src/wire.ts';
import { Relay } from '../../../libs/services/reducer/src/relay.ts';
import { folder } from '../cli/project.fixture.ts';
import { calling, DONE, pay, World } from '../world.fixture.ts';
import { RELEASES } from './cast.fixture.ts';
import { dropDispatches, restoreStore } from './stores.fixture.ts';

const RECORDED = join(RELEASES, '0.1.0', 'mesh');
const SILENT = { info() {}, warn() {}, error() {} };
/** The start of a message to NATS that changes what it stores. An update of the roster only asks for the server's limit. */
const WRITE =
  /H?PUB (?:pawl\.|\w+\.result\.|\$JS\.API\.(?:STREAM|CONSUMER)\.(?:CREATE|UPDATE(?!\.PAWL_ROSTER)|DURABLE))/g;

async function opened(): Promise<World> {
  const world = new World('mesh');
  await world.open();
  onTestFinished(() => world.close());
  return world;
}

const envOf = (world: World, natsUrl = world.nats.url) => ({
  PAWL_NATS_URL: natsUrl,
  PAWL_REDIS_URL: world.redis.url,
});

async function asOperator<T>(world: World, use: (manager: JetStreamManager) => Promise<T>): Promise<T> {
  const nats = await connect({ servers: world.nats.url });
  return use(await jetstreamManager(nats)).finally(() => nats.close());
}

/** Does what a reducer does before it takes its first job, unless `cut` comes first. */
async function upgrade(world: World, natsUrl?: string, cut = new Promise<void>(() => {})): Promise<boolean> {
  const config = await loadConfig(envOf(world, natsUrl), world.nats.dir);
  const core = new Core(await openPorts(config, SILENT), config);
  const finished = core.broker.opened.then(() => new Relay(core, core.broker.relay).maintain());
  return Promise.race([finished.then(() => true), cut.then(() => false)]).finally(() => core.close());
}

/** A way to NATS that passes on this many writes, and then nothing more, as if the client had been killed. */
async function cuttingAfter(writes: number, port: number) {
  let left = writes;
  const proxy = createServer((client) => {
    const server = connectTcp(port, '127.0.0.1');
    for (const socket of [client, server]) socket.on('error', () => undefined);
    server.pipe(client);
    client.on('close', () => server.end());
    client.on('data', (chunk) => {
      if (left < 0) return;
      const refused = [...chunk.toString('latin1').matchAll(WRITE)].find(() => --left < 0);
      if (refused) server.end(chunk.subarray(0, refused.index)).on('close', () => proxy.emit('cut'));
      else server.write(chunk);
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void proxy.close());
  await once(proxy, 'listening');
  return {
    url: `nats://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    cut: once(proxy, 'cut').then(() => undefined),
  };
}

/** Each stream's settings and subjects, and where the relay begins. */
function contents(world: World) {
  return asOperator(world, async ({ streams, consumers }) => {
    const found = {};
    for await (const { config } of streams.list()) {
      const { state } = await streams.info(config.name, { subjects_filter: '>' });
      const settings = { ...config, description: undefined };
      // A process that lives for two seconds makes a test write.
      const subjects = Object.keys(state.subjects ?? {}).filter(
        (subject) => !subject.endsWith('.write-test'),
      );
      found[config.name] = { settings, subjects: subjects.sort() };
    }
    return { ...found, relayFrom: (await consumers.info('PAWL_JOURNAL', 'relay')).config.opt_start_seq };
  });
}

test('an upgrade that is cut short before any one of its writes ends the same when it is run again', async () => {
  const world = await opened();
  const restore = () => restoreStore(world, RECORDED).then(() => dropDispatches(world));
  await restore();
  await upgrade(world);
  const whole = await contents(world);
  expect(whole.PAWL_TOOL.subjects).not.toEqual([]);

  let writes = 0;
  for (let isFinished = false; !isFinished; writes++) {
    await restore();
    const { url, cut } = await cuttingAfter(writes, world.nats.port);
    isFinished = await upgrade(world, url, cut);
    await upgrade(world);
    expect(await contents(world), `after ${writes} writes`).toEqual(whole);
  }
  expect(writes).toBeGreaterThan(whole.PAWL_TOOL.subjects.length + whole.PAWL_TIMERS.subjects.length);
}, 240_000);

test('a job that the upgrade sends has its call, which a worker of 0.1.0 needs', async () => {
  const world = await opened();
  await restoreStore(world, RECORDED);
  await dropDispatches(world);
  // A new worker registers its namespaces as Pawl's own, whose jobs otherwise only name their calls.
  await world.start(['tool']);
  await world.stop();
  await upgrade(world);

  const { subjects } = (await contents(world)).PAWL_TOOL;
  const jobs = await asOperator(world, ({ streams }) =>
    Promise.all(subjects.map((subject) => streams.getMessage('PAWL_TOOL', { last_by_subj: subject }))),
  );
  const tools = jobs.map(({ data }) => wire.CallJob.decode(data).toolCall?.tool);
  expect(tools).toContain('shop:do');
  expect(tools).not.toContain(undefined);
});

test('a result and a task event that were never sent go out, although a worker took the job behind them first', async () => {
  const world = await opened();
  const gate = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'] };
  const [plain, gated] = [await world.agent({}, [DONE]), await world.agent(gate, [calling(pay('a'))])];
  await world.tasks(await world.begin(gated, { id: 'announced' }));
  const jobsIn = (stream: string) =>
    asOperator(world, async ({ streams }) => (await streams.info(stream)).state.messages);
  await expect.poll(() => world.queue('reducer.relay')).toMatchObject({ waiting: 0, inFlight: 0 });
  await expect.poll(() => jobsIn('PAWL_INBOX')).toBe(0);

  // What 0.1.0 leaves when it dies after an append: the entry, and the job that it had yet to acknowledge.
  await world.stop(['tool']);
  const job = wire.CallJob.encode({ runId: 'ended', effectId: 'done', attempt: 1 }).finish();
  await asOperator(world, (manager) => manager.jetstream().publish('pawl.queue.tool.shop.ended.done.1', job));
  await world.run(plain, { id: 'ended' });
  await world.tasks(await world.begin(gated, { id: 'asking' }));
  await world.stop();
  await asOperator(world, async ({ streams }) => {
    for (const name of ['PAWL_RESULTS', 'PAWL_INBOX', 'PAWL_STATE']) await streams.purge(name);
    await streams.update('PAWL_JOURNAL', { subjects: ['pawl.journal.>'], subject_transform: undefined });
  });
  await asOperator(world, ({ consumers }) => consumers.delete('PAWL_JOURNAL', 'relay'));

  await world.start(['tool']);
  await expect.poll(() => jobsIn('PAWL_TOOL')).toBe(0);
  await upgrade(world);

  const { PAWL_RESULTS, PAWL_INBOX } = await contents(world);
  expect(PAWL_RESULTS.subjects).toEqual(['agent.result.ended']);
  expect(PAWL_INBOX.subjects).toEqual([expect.stringContaining('inbox.events.asking~')]);
  await world.start(SERVICES.filter((service) => service !== 'tool'));
  await expect.poll(() => jobsIn('PAWL_INBOX')).toBe(0);
});

test('a command does not upgrade a mesh under the services of 0.1.0', async () => {
  const world = await opened();
  await restoreStore(world, RECORDED);
  const { pawl } = await folder(envOf(world));

  expect(await pawl('runs', 'list')).toMatchObject({ stderr: expect.stringContaining('release 0.1.0') });
  const { config } = await asOperator(world, ({ streams }) => streams.info('PAWL_JOURNAL'));
  expect(config.subjects).toEqual(['pawl.journal.>']);
});
