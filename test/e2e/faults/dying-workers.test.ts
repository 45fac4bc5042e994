import { beforeAll, describe, expect, test } from 'vitest';
import { calling, DONE, useWorld } from '../world.fixture.ts';
import { crash, hold, LAB, LEASE_SECONDS, processesOf, stray } from './processes.fixture.ts';

describe('a tool worker in a process of its own', () => {
  const world = useWorld('mesh');
  beforeAll(async () => {
    await world.stop();
    const others = ['reducer', 'model', 'timer', 'inbox', 'gateway'];
    await world.start(others, { config: { leaseSeconds: LEASE_SECONDS } });
  });

  /** A run of which one worker has begun all the calls. */
  async function inFlight(...tags) {
    const lab = await processesOf(world);
    const worker = await lab.serve('tool');
    await worker.ready();
    const agent = await world.agent(LAB, [calling(...tags.map(hold)), DONE]);
    const run = await world.begin(agent);
    await expect.poll(lab.tags).toEqual(tags);
    return { lab, worker, agent, run };
  }

  const keysOf = async (lab) => new Set((await lab.attempts()).map(({ key }) => key));

  test('finishes its slow call after SIGTERM, and then exits', async () => {
    const { lab, worker, agent, run } = await inFlight('a');
    worker.child.kill('SIGTERM');
    await worker.shows('"stopping"');
    await lab.release('a');

    expect((await worker.ended).code).toBe(0);
    expect((await world.end(run)).status).toBe('completed');
    expect([await lab.tags(), world.results(agent)]).toEqual([['a'], ['did a']]);
  });

  test('hands its call back at a second SIGTERM, and the abort is not recorded', async () => {
    const { lab, worker, agent, run } = await inFlight('a');
    const before = await world.pawl.runs.events(run.id);
    worker.child.kill('SIGTERM');
    await worker.shows('"stopping"');
    expect((await worker.kill('SIGTERM')).code).toBe(0);

    await lab.serve('tool');
    await expect.poll(lab.tags).toEqual(['a', 'a']);
    expect(await world.pawl.runs.events(run.id)).toEqual(before);
    await lab.release('a');
    await world.end(run);
    expect([(await keysOf(lab)).size, world.results(agent)]).toEqual([1, ['did a']]);
  });

  test('is killed after c and a have finished: only b runs again, and the model reads a, b, c', async () => {
    const { lab, worker, agent, run } = await inFlight('a', 'b', 'c');
    const recorded = async () => (await world.events(run, 'tool.completed')).map(({ result }) => result);
    await lab.release('c');
    await expect.poll(recorded).toEqual(['did c']);
    await lab.release('a');
    await expect.poll(recorded).toEqual(['did c', 'did a']);
    await worker.kill('SIGKILL');

    await lab.release('b');
    await lab.serve('tool');
    await world.end(run);
    expect([await lab.tags(), (await keysOf(lab)).size]).toEqual([['a', 'b', 'b', 'c'], 3]);
    expect(world.results(agent)).toEqual(['did a', 'did b', 'did c']);
  });

  test.each([
    ['kills it', crash],
    ['throws in a callback', stray],
  ])(
    'is stopped each time by a call that %s: that run has an incident, and ten bystanders have none',
    async (_, poison) => {
      const tags = Array.from({ length: 10 }, (_, n) => `b${n}`);
      const { lab, worker, run: bystander } = await inFlight(...tags);
      const poisoned = await world.begin(await world.agent(LAB, [calling(poison('poison')), DONE]));
      let current = worker;
      let deaths = 0;
      /** Looks at a run, and first replaces the worker if it has died, as a supervisor would. */
      const view = (run) => async () => {
        if (current.child.signalCode ?? current.child.exitCode) {
          // The bystanders' calls are lost with three workers, and are then on their last try, as the culprit is.
          if (++deaths === 3) await Promise.all(tags.map(lab.release));
          current = lab.start(['serve', 'tool']);
        }
        return world.pawl.runs.get(run.id);
      };
      const patiently = { timeout: 100_000, interval: 50 };

      await expect
        .poll(view(poisoned), patiently)
        .toMatchObject({ status: 'waiting', incident: { code: 'WORKER_LOST' } });
      expect((await world.pawl.runs.cancel(poisoned.id)).status).toBe('cancelled');

      await expect.poll(view(bystander), patiently).toMatchObject({ status: 'completed' });
      expect(await world.events(bystander, 'call.deferred')).toEqual([]);
      expect((await keysOf(lab)).size).toBe(11);
    },
    180_000,
  );
});
