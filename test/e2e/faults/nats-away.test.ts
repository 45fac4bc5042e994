import { setTimeout } from 'node:timers/promises';
import { freePort, startNats } from '@pawl/servers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { calling, DONE, useWorld } from '../world.fixture.ts';
import { hold, LAB, LEASE_SECONDS, processesOf } from './processes.fixture.ts';

/** `PAWL_TEST_OUTAGE_SECONDS=60` makes each outage last a minute. */
const OUTAGE_SECONDS = Number(process.env.PAWL_TEST_OUTAGE_SECONDS ?? 3 * LEASE_SECONDS);

/** Lets the outage last, and checks each second that every service is alive and not ready. */
async function endure(servers) {
  const probes = () =>
    Promise.all(servers.map(({ probe }) => Promise.all([probe('healthz'), probe('readyz')])));
  const waiting = servers.map(() => [200, 503]);
  await expect.poll(probes).toEqual(waiting);
  for (let second = 0; second < OUTAGE_SECONDS; second += 1) {
    await setTimeout(1000);
    expect(await probes()).toEqual(waiting);
  }
}

const allReady = (servers) => Promise.all(servers.map((server) => server.ready()));

describe('six service processes', { timeout: (OUTAGE_SECONDS + 90) * 1000 }, () => {
  const world = useWorld('mesh');
  beforeAll(() => world.stop());
  // The world replays its runs through a gateway, and those of the tests have ended with them.
  afterAll(() => world.start(['gateway']));

  test('that start before NATS wait for it, and then serve', async () => {
    const port = await freePort();
    const lab = await processesOf(world, `nats://127.0.0.1:${port}`);
    const servers = await Promise.all(SERVICES.map((service) => lab.serve(service)));
    await endure(servers);
    const nats = await startNats({ port });
    onTestFinished(() => nats.stop());
    await allReady(servers);

    await lab.release('a');
    const agent = await world.agent(LAB, [calling(hold('a')), DONE]);
    expect([(await world.run(agent)).status, world.results(agent)]).toEqual(['completed', ['did a']]);
  });

  test('outlast an absence of NATS, and runs in every kind of wait finish with no call repeated', async () => {
    const lab = await processesOf(world);
    const servers = await Promise.all(SERVICES.map((service) => lab.serve(service)));
    await allReady(servers);
    const answers = [];
    const asking = await world.agent({}, () => new Promise((answer) => answers.push(answer)));
    const gated = { ...LAB, approvalNamespaces: ['lab'], approvalMode: 'before' };
    const inTool = await world.begin(await world.agent(LAB, [calling(hold('a')), DONE]));
    const inModel = await world.begin(asking);
    const inInbox = await world.begin(await world.agent(gated, [calling(hold('b')), DONE]));
    const [task] = await world.tasks(inInbox);
    await expect.poll(async () => [await lab.tags(), answers.length]).toEqual([['a'], 1]);
    let limited = true;
    const onTimer = await world.begin(
      await world.agent({}, () => (limited ? { status: 429, headers: { 'retry-after': '2' } } : DONE)),
    );
    await expect.poll(() => world.events(onTimer, 'call.deferred')).not.toEqual([]);

    await world.nats.kill();
    limited = false;
    answers[0](DONE);
    await Promise.all([lab.release('a'), lab.release('b')]);
    await endure(servers);
    await world.nats.restart();
    await allReady(servers);
    await world.pawl.tasks.approve(task.id);

    for (const run of [inTool, inModel, inInbox, onTimer])
      expect((await world.end(run)).status).toBe('completed');
    expect([await lab.tags(), answers.length]).toEqual([['a', 'b'], 1]);
  });
});
