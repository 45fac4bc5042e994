import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { loadConfig } from '@pawl/config';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { launch } from '../../../apps/cli/src/launch.ts';
import { CheckpointServer, DeskServer } from '../../../libs/tools/mcp/src/server.fixture.ts';
import { hanging, toolError, World } from '../world.fixture.ts';
import { LARGE, RELEASES, shown } from './cast.fixture.ts';
import { EXTERNAL, serveExternalJob } from './external-worker.fixture.ts';
import { saveStore, writeJson } from './stores.fixture.ts';
import {
  AGENTS,
  answerTasks,
  CASES,
  GRAPHS,
  PROCESSES,
  settingsFor,
  TICKET,
  wakeRuns,
} from './waits.fixture.ts';

// The second part of `npm run record-release`: a run in every kind of wait, on each store, and exported journals.

const folder = join(RELEASES, manifest.version, 'waits');
if (existsSync(folder)) throw new Error(`The waits of ${manifest.version} are already recorded.`);
mkdirSync(folder, { recursive: true });

test.each(['embedded', 'mesh', 'dbos'] as const)(
  'a run in every kind of wait, %s',
  async (store) => {
    const [desk, state] = [new DeskServer(), new CheckpointServer()];
    desk.resources.set(TICKET, { state: 'open' });
    await Promise.all([desk.start(), state.start()]);
    const world = new World(store, () => settingsFor(desk, state));
    await world.open();
    onTestFinished(async () => {
      await world.close();
      await Promise.all([desk.stop(), state.stop()]);
    });
    for (const [name, [fields, script]] of Object.entries(AGENTS))
      await world.agent({ name, ...fields }, script);
    for (const model of [...PROCESSES, ...CASES]) await world.pawl.publish(model);

    await beginConversations(world);
    await beginWaitsForPeople(world);
    await beginWaitsForEvents(world);
    await beginFaults(world);
    if (world.nats) await beginExternalCalls(world);
    await beginTimers(world);
    await beginQueuedWork(world);

    const ids = await idsOf(world);
    writeJson(join(folder, `${store}.json.gz`), {
      shown: await shown(world, ids),
      journals: await Promise.all(ids.map((id) => world.pawl.runs.journal(id))),
      calls: world.calls.map(({ args, idempotencyKey }) => ({ tag: args.tag, idempotencyKey })),
      checkpoints: [...state.lineages],
    });
    await saveStore(world, join(folder, store));
    if (store !== 'embedded') return;

    // This release also ends the runs, so that whole journals are kept too.
    world.handlers.clear();
    world.script('overloaded', AGENTS.overloaded[1]);
    await world.start();
    await wakeRuns(world, desk);
    await answerTasks(world);
    const journals = await Promise.all((await idsOf(world)).map((id) => world.pawl.runs.journal(id)));
    writeJson(join(folder, 'exports.json.gz'), journals);
  },
  400_000,
);

async function idsOf(world: World): Promise<string[]> {
  return (await world.pawl.runs.list({ limit: 200 })).items.map(({ id }) => id).sort();
}

/** Starts the graph, process, case or agent of this name, under the same id. */
function begin(world: World, id: string, more = {}) {
  const start = { id, context: { tenant: 'acme' }, ...more };
  const { runs } = world.pawl;
  if (id in GRAPHS) return world.flow(GRAPHS[id], {}, start);
  if (id.startsWith('case-')) return runs.start({ ...start, type: 'case:start', input: { caseRef: id } });
  if (!id.startsWith('process-')) return world.begin(id, start);
  return runs.start({
    ...start,
    type: 'process:start',
    input: { processRef: id, variables: { key: 'k-1' } },
  });
}

async function firstTask(world: World, id: string) {
  return (await world.tasks(await begin(world, id)))[0];
}

async function untilEvent(world: World, id: string, type: string): Promise<void> {
  await expect.poll(() => world.events({ id }, type)).not.toEqual([]);
}

async function untilWaiting(world: World, id: string): Promise<void> {
  await expect.poll(() => world.pawl.runs.get(id)).toMatchObject({ status: 'waiting' });
}

async function beginConversations(world: World): Promise<void> {
  const say = (agent: string, id: string) =>
    world.begin(agent, { id, conversationId: agent, context: { tenant: 'acme' }, input: { prompt: id } });
  await world.end(await say('idle', 'idle-1'));
  await world.end(await say('idle', 'idle-2'));
  await world.tasks(await say('busy', 'busy-1'));
  await untilWaiting(world, (await say('busy', 'busy-2')).id);
}

async function beginWaitsForPeople(world: World): Promise<void> {
  world.handlers.set('large', () => LARGE);
  const agents = ['before', 'after', 'default', 'approved', 'superseded', 'large', 'parent', 'planner'];
  const graphs = ['graph-reply', 'graph-join', 'graph-snapshot', 'graph-checkpoint'];
  const models = ['process-user', 'process-caller', 'case-human', 'case-gate', 'case-agent'];
  for (const id of [...agents, 'spawner', 'escalated', ...graphs, ...models]) await firstTask(world, id);
  await untilEvent(world, 'spawner', 'agent.awaited');
  await untilEvent(world, 'escalated', 'task.escalated');

  const { tasks } = world.as('bo');
  await tasks.approve((await firstTask(world, 'half')).id, { args: { tag: 'half' } });
  await tasks.claim((await firstTask(world, 'claimed')).id);
  await world.agent({ name: 'superseded', ...AGENTS.superseded[0] }, AGENTS.superseded[1], 'Be briefer.');
  for (const id of ['before', 'graph-snapshot']) {
    const at = (await world.pawl.runs.events(id)).at(-1).seq;
    await world.tasks(await world.pawl.runs.fork(id, { id: `fork-of-${id}`, at }));
  }
}

async function beginWaitsForEvents(world: World): Promise<void> {
  const graphs = ['graph-signal', 'graph-resource', 'graph-backlog'];
  for (const id of [...graphs, 'process-message', 'process-signal', 'case-event', 'case-manual'])
    await untilWaiting(world, (await begin(world, id)).id);
  await world.pawl.signal({ uri: 'app://backlog', id: 's1', value: 'first' });
  await world.tasks({ id: 'graph-backlog' });
  await world.pawl.signal({ uri: 'app://backlog', id: 's2', value: 'last' });
}

async function beginFaults(world: World): Promise<void> {
  for (const tag of ['doubted', 'graph-doubted', 'incident', 'gated-retry'])
    world.handlers.set(tag, () => Promise.reject(new Error('Gone away.')));
  for (const tag of ['in-flight', 'gated-in-flight', 'mail-in-flight'])
    world.handlers.set(tag, (_, call) => hanging(call));
  world.script('overloaded', [{ status: 529 }]);

  for (const id of ['doubted', 'graph-doubted']) await firstTask(world, id);
  for (const id of ['gated-retry', 'gated-in-flight'])
    await world.pawl.tasks.approve((await firstTask(world, id)).id);
  for (const id of ['incident', 'overloaded', 'in-flight', 'mail-in-flight']) await begin(world, id);
  await expect.poll(() => world.tags.filter((tag) => tag.endsWith('in-flight'))).toHaveLength(3);
  for (const id of ['incident', 'overloaded'])
    await expect.poll(() => world.pawl.runs.get(id)).toHaveProperty('incident');
}

/** A tool worker registers the namespace and makes its consumer, and then leaves it to an external worker. */
async function beginExternalCalls(world: World): Promise<void> {
  const config = await loadConfig({ PAWL_NATS_URL: world.nats.url, PAWL_REDIS_URL: world.redis.url }, folder);
  const operation = { description: 'Does a thing.', input: { type: 'object' }, run: () => null };
  const connectors = [{ namespace: EXTERNAL, operations: { do: operation } }];
  const host = await launch({
    config,
    log: console,
    port: 0,
    services: ['tool'],
    connectors,
    namespaces: [EXTERNAL],
  });
  await host.ready;
  const nats = await connect({ servers: world.nats.url });
  await expect.poll(() => jetstream(nats).consumers.get('PAWL_TOOL', EXTERNAL)).toBeDefined();
  await Promise.all([nats.close(), host.stop(0)]);
  for (const id of ['external-settled', 'external-queued']) await begin(world, id);
  await expect.poll(() => world.queue(`tool.${EXTERNAL}`)).toMatchObject({ waiting: 2 });
}

async function beginTimers(world: World): Promise<void> {
  world.handlers.set('graph-backoff', toolError('BUSY'));
  for (const id of [
    'escalating',
    'deadline',
    'graph-timeout',
    'process-timer',
    'case-timer',
    'graph-backoff',
  ])
    await begin(world, id);
  for (const id of ['escalating', 'deadline']) await world.tasks({ id });
  await untilEvent(world, 'graph-backoff', 'timer.armed');
}

/** With no worker and no timer service, what is asked for stays queued. */
async function beginQueuedWork(world: World): Promise<void> {
  await world.restart(world.store === 'dbos' ? ['gateway'] : ['reducer', 'inbox', 'gateway']);
  await world.pawl.tasks.approve((await world.tasks({ id: 'approved' }))[0].id);
  await begin(world, 'default-ahead');
  await untilEvent(world, 'default-ahead', 'model.requested');
  for (const id of ['graph-timeout', 'process-timer', 'case-timer', 'deadline'])
    await untilWaiting(world, id);

  await world.restart(['gateway']);
  if (!world.nats) return;
  expect(await serveExternalJob(world.nats.url, join(folder, '..'))).toBe('external-settled');
  const nats = await connect({ servers: world.nats.url });
  await jetstream(nats).publish(
    'agent.run',
    JSON.stringify({ id: 'unread', agentRef: 'unread', prompt: 'Go.' }),
  );
  await nats.close();
}
