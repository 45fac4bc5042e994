import { describe, expect, test } from 'vitest';
import { calling, DONE, pay, useWorld } from '../world.fixture.ts';
import { processesOf } from './processes.fixture.ts';

/** The variables that put a process's clock ahead. */
function ahead(seconds) {
  const shift = `const now = Date.now; Date.now = () => now() + ${seconds * 1000};`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(shift)}` };
}

describe('a process whose clock is ahead', () => {
  const world = useWorld('mesh');

  /** Replaces a service with such a process, for the length of a test. */
  async function skew(service, seconds, body) {
    await world.stop([service]);
    const server = await (await processesOf(world)).serve(service, ahead(seconds));
    await server.ready();
    try {
      await body();
    } finally {
      await server.kill('SIGKILL');
      await world.start([service]);
    }
  }

  test('by ten seconds, as the inbox, takes an approval', () =>
    skew('inbox', 10, async () => {
      const gated = { allowedToolNamespaces: ['pay'], approvalNamespaces: ['pay'] };
      const run = await world.begin(await world.agent(gated, [calling(pay('a')), DONE]));
      await world.pawl.tasks.approve((await world.tasks(run))[0].id);
      expect([(await world.end(run)).status, world.tags]).toEqual(['completed', ['a']]);
    }));

  test("by an hour, as the timer, fires a retry that is due and not the run's deadline", () =>
    skew('timer', 3600, async () => {
      const replies = [{ status: 429 }, DONE];
      const run = await world.run(await world.agent({ deadlineSeconds: 600 }, () => replies.shift()));
      expect([run.status, await world.events(run, 'timer.fired')]).toEqual(['completed', []]);
    }));

  test('by two minutes, as the model worker, makes the call of a run with less time left than that', () =>
    skew('model', 120, async () => {
      const run = await world.begin(await world.agent({ deadlineSeconds: 100 }, [DONE]));
      await expect.poll(() => world.pawl.runs.get(run.id)).toMatchObject({ status: 'completed' });
    }));
});
