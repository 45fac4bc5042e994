import { hostname } from 'node:os';
import { jetstream } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { SERVICES } from '../../../apps/cli/src/launch.ts';
import { calling, DONE, notOnDbos, onBothStores, shop } from '../world.fixture.ts';

onBothStores('The fleet', (world) => {
  const without = (service) => SERVICES.filter((each) => each !== service);

  test('it lists every process with its services, and every queue with its workers', async () => {
    const { processes, queues } = await world.pawl.fleet();
    expect(processes).toHaveLength(world.store === 'mesh' ? 6 : 1);
    expect(processes.flatMap(({ services }) => services).sort()).toEqual([...SERVICES].sort());
    expect(processes[0]).toMatchObject({ host: hostname(), version: manifest.version });
    expect(processes.flatMap((process) => process.queues).sort()).toEqual(queues.map(({ name }) => name));
    expect(queues.map(({ name, service, lane, workers }) => [name, service, lane, workers])).toEqual([
      ['inbox.commands', 'inbox', undefined, 1],
      ['inbox.events', 'inbox', undefined, 1],
      ...(world.store === 'mesh' ? [['intake', 'reducer', undefined, 1]] : []),
      ...['anthropic', 'gemini', 'openai'].map((lane) => [`model.${lane}`, 'model', lane, 1]),
      ['reducer.inputs', 'reducer', undefined, 1],
      ...(world.store === 'mesh' ? [['reducer.relay', 'reducer', undefined, 1]] : []),
      ...['http', 'mail', 'pay', 'shop'].map((lane) => [`tool.${lane}`, 'tool', lane, 1]),
    ]);
  });

  test('a namespace with no worker shows its backlog, which a new worker takes', async () => {
    const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('held')), DONE]);
    await world.restart(without('tool'));
    const runs = [await world.begin(agent), await world.begin(agent)];
    await expect.poll(() => world.queue('tool.shop')).toMatchObject({ workers: 0, waiting: 2, inFlight: 0 });
    expect((await world.queue('tool.shop')).oldestAt >= runs[0].createdAt).toBe(true);

    const release = world.hold('held');
    await world.restart();
    await expect.poll(() => world.queue('tool.shop')).toMatchObject({ workers: 1, waiting: 0, inFlight: 2 });
    release();
    await Promise.all(runs.map((run) => world.end(run)));
    await expect.poll(() => world.queue('tool.shop')).not.toHaveProperty('oldestAt');
  });

  if (world.store === 'embedded') return;

  test('a process that stops is gone, and the starts that wait for it are counted', async () => {
    const agentRef = await world.agent({}, [DONE]);
    const nats = await connect({ servers: world.nats.url });
    onTestFinished(() => nats.close());
    await world.stop(['reducer']);
    await jetstream(nats).publish('agent.run', JSON.stringify({ id: 'late', agentRef, prompt: 'Go.' }));

    expect((await world.pawl.fleet()).processes).toHaveLength(5);
    expect(await world.queue('intake')).toMatchObject({
      workers: 0,
      waiting: 1,
      oldestAt: expect.any(String),
    });
    await world.start(['reducer']);
    await world.end({ id: 'late' });
    await expect.poll(() => world.queue('intake')).toMatchObject({ workers: 1, waiting: 0, inFlight: 0 });
  });
});

notOnDbos('The fleet', 'It has no queues and no workers to count.');
