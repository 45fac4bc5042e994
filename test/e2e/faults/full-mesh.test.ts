import { randomBytes } from 'node:crypto';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { startNats, startRedis } from '@pawl/servers';
import { expect, onTestFinished, test } from 'vitest';
import { calling, DONE, pay, shop, World } from '../world.fixture.ts';

const KIB = 1024;
const SERVER = 'jetstream { max_file_store: 16MB }';
const ACCOUNT =
  'accounts { A { jetstream { max_file: 16MB }, users: [{ user: a, password: a }] } }\nno_auth_user: a';
const GATED = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'], approvalMode: 'before' };
const STORE_FULL = { code: 'STORE_FULL', status: 503 };

/** Text that takes about this much room, however it is compressed. */
const noise = (bytes) => randomBytes(bytes).toString('base64');

async function meshOn(config, streams = {}) {
  const world = new World('mesh', () => ({ streams }));
  [world.nats, world.redis] = await Promise.all([startNats({ config }), startRedis()]);
  await world.prepare({ PAWL_NATS_URL: world.nats.url, PAWL_REDIS_URL: world.redis.url });
  const nats = await connect({ servers: world.nats.url });
  onTestFinished(() => nats.close().then(() => world.close()));
  await world.start();
  const metrics = async (service) => (await fetch(`${world.urls([service])[0]}/metrics`)).text();
  return { world, manager: await jetstreamManager(nats), metrics };
}

/** Runs an agent until a start is refused, and gives the refusal. */
async function runUntilRefused(world, agent) {
  for (let n = 0; n < 200; n++) {
    const started = await world.begin(agent, { input: { prompt: noise(300 * KIB) } }).catch((error) => error);
    if (started instanceof Error) return started;
    expect((await world.end(started)).status).toBe('completed');
  }
}

async function shortenRetention(world, streams = {}) {
  await world.stop(['timer']);
  await world.start(['timer'], { config: { streams: { ...streams, retentionDays: 0.00002 } } });
}

test.each([
  ['server', SERVER, {}],
  ['account', ACCOUNT, {}],
  ['PAWL_BLOBS', undefined, { maxBytes: 40 * KIB * KIB }],
])(
  'near the limit of the %s, starts are refused while runs end, until expiry has made room',
  async (limit, config, streams) => {
    const { world, metrics } = await meshOn(config, streams);
    const payer = await world.agent(GATED, [calling(pay('a')), DONE]);
    const [approved, cancelled] = [await world.begin(payer), await world.begin(payer)];
    const [task] = await world.tasks(approved);
    const agent = await world.agent({}, [DONE]);

    const refusal = await runUntilRefused(world, agent);
    expect(refusal).toMatchObject({ ...STORE_FULL, message: expect.stringContaining(`limit: ${limit}`) });
    await expect(world.pawl.runs.fork(approved.id, { at: 1 })).rejects.toMatchObject(STORE_FULL);
    expect(await metrics('gateway')).toMatch(/^pawl_store_refused_starts_total 2$/m);
    expect(await metrics('gateway')).toMatch(/^pawl_ready 1$/m);
    expect(await metrics('inbox')).toMatch(/^pawl_store_refuses_starts 1$.*^pawl_store_refuses_writes 0$/ms);

    expect((await world.begin(payer, { id: approved.id })).id).toBe(approved.id);
    await world.pawl.tasks.approve(task.id);
    expect((await world.end(approved)).status).toBe('completed');
    expect((await world.pawl.runs.cancel(cancelled.id)).status).toBe('cancelled');

    await shortenRetention(world, streams);
    await expect.poll(() => world.begin(agent).then(() => true)).toBe(true);
    expect(await metrics('inbox')).toMatch(/^pawl_store_refuses_starts 0$/m);
  },
);

test('starts on NATS wait, are refused by NATS before they take the room of running work, and none is lost', async () => {
  const { world, manager, metrics } = await meshOn(SERVER);
  const agentRef = await world.agent({}, [DONE]);
  await manager.streams.add({ name: 'OTHER', subjects: ['other'] });
  const js = manager.jetstream();
  while ((await manager.getAccountInfo()).storage < 13 * KIB * KIB)
    await js.publish('other', noise(100 * KIB));

  const accepted = [];
  await expect(async () => {
    for (let n = 0; n < 100; n++) {
      await js.publish('agent.run', JSON.stringify({ id: `n${n}`, agentRef, prompt: noise(100 * KIB) }));
      accepted.push({ id: `n${n}` });
    }
  }).rejects.toThrow('maximum bytes exceeded');
  await expect.poll(() => world.queue('intake')).toMatchObject({ throttled: accepted.length });
  expect(accepted.length).toBeGreaterThan(0);
  expect(world.requests(agentRef)).toEqual([]);
  expect(await metrics('inbox')).toMatch(/^pawl_store_refuses_writes 0$/m);

  await manager.streams.purge('OTHER');
  for (const run of accepted) expect((await world.end(run)).status).toBe('completed');
});

test.each([
  ['server', SERVER],
  ['account', ACCOUNT],
])(
  'a result that the full %s cannot take is kept until expiry has made room, and its call is made once',
  async (_, config) => {
    const { world, manager } = await meshOn(config);
    const agent = await world.agent({}, [DONE]);
    for (let n = 0; n < 8; n++) await world.run(agent, { input: { prompt: noise(300 * KIB) } });
    const release = world.hold('a');
    const shopper = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
    await world.begin(shopper);
    await expect.poll(() => world.tags).toEqual(['a']);

    await manager.streams.add({ name: 'OTHER', subjects: ['other'] });
    for (let bytes = 512 * KIB; bytes >= 1;)
      await manager
        .jetstream()
        .publish('other', new Uint8Array(bytes))
        .catch(() => (bytes = Math.floor(bytes / 4)));
    const { last_seq } = (await manager.streams.info('PAWL_REDUCER')).state;
    release();
    const [tool] = world.urls(['tool']);
    await expect.poll(() => world.logs.join()).toContain('NATS is full, and refuses writes.');
    await expect.poll(() => world.begin(agent).catch((error) => error)).toMatchObject(STORE_FULL);
    expect(await (await fetch(`${tool}/metrics`)).text()).toMatch(/^pawl_slots_busy\{service="tool"\} 1$/m);
    expect((await manager.streams.info('PAWL_REDUCER')).state.last_seq).toBe(last_seq);

    await shortenRetention(world);
    await expect.poll(() => world.requests(shopper)).toHaveLength(2);
    expect(world.results(shopper)).toEqual([expect.stringContaining('did a')]);
    expect(world.tags).toEqual(['a']);
  },
);

test('a run whose journal has lost an entry is an error, and is not read as a shorter run', async () => {
  const { world, manager } = await meshOn();
  const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
  const [first, middle] = [await world.run(agent), await world.run(agent)];
  await world.stop();
  const sequenceOf = async ({ id }, after) =>
    (
      await manager.streams.getMessage('PAWL_JOURNAL', {
        seq: after + 1,
        next_by_subj: `pawl.journal.*.${id}`,
      })
    ).seq;
  await manager.streams.deleteMessage('PAWL_JOURNAL', await sequenceOf(first, 0));
  await manager.streams.deleteMessage('PAWL_JOURNAL', await sequenceOf(middle, await sequenceOf(middle, 0)));
  await world.start(['gateway']);

  for (const [{ id }, position] of [
    [first, 1],
    [middle, 2],
  ]) {
    await expect(world.pawl.runs.get(id)).rejects.toMatchObject({ status: 500 });
    expect(world.logs.join()).toContain(`The journal of run.${id} lacks its entry ${position}.`);
  }
});
