import { expect, test } from 'vitest';
import { assign, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { onBothStores } from '../world.fixture.ts';

const workflow = row(assign('done', true));
const schedule = (more) => ({
  timeZone: 'UTC',
  type: 'workflow:run',
  input: { workflow },
  overlap: 'allow',
  catchUp: 'all',
  ...more,
});
const settings = () => ({
  schedules: { often: schedule({ cron: '* * * * * *' }), yearly: schedule({ cron: '0 0 1 1 *' }) },
  auth: {
    tokens: ['admin', 'viewer', 'caller'].map((user) => ({
      secretRef: user.toUpperCase(),
      user,
      roles: [user],
      groups: [],
    })),
  },
});

onBothStores(
  'schedules',
  (world) => {
    /** The second of each run's tick, in order. */
    const ticks = async () =>
      (await world.pawl.runs.list({ startedBy: 'schedule:often', limit: 1000 })).items
        .map(
          ({ id }) => Date.parse(id.replace(/^often-(....)(..)(..T..)(..)(..Z).*/, '$1-$2-$3:$4:$5')) / 1000,
        )
        .sort((a, b) => a - b);
    const tickPasses = (time) => expect.poll(async () => (await ticks()).at(-1) * 1000).toBeGreaterThan(time);

    test('each tick starts one run, with two timers and across a restart', async () => {
      if (world.store === 'mesh') await world.start(['timer'], { key: '2' });
      await tickPasses(Date.now() + 1000);
      await world.stop();
      const stoppedAt = Date.now();
      await expect.poll(() => Date.now()).toBeGreaterThan(stoppedAt + 2000);
      await world.start();
      await tickPasses(Date.now());
      const { lastRun } = await world.pawl.schedules.pause('often');

      const all = await ticks();
      expect(all).toEqual(all.map((_, n) => all[0] + n));
      expect((await world.pawl.schedules.resume('often')).paused).toBe(false);
      expect((await world.end(lastRun)).status).toBe('completed');
      await world.pawl.schedules.pause('often');
    });

    test('a trigger starts one run for its id, even of a paused schedule, and the list shows it', async () => {
      await world.pawl.schedules.pause('yearly');
      for (let n = 0; n < 2; n++)
        await world.end(await world.pawl.schedules.trigger('yearly', { id: 'now' }));
      await world.pawl.schedules.resume('yearly');

      expect((await world.pawl.runs.list({ startedBy: 'schedule:yearly' })).items).toHaveLength(1);
      expect((await world.as('viewer').schedules.list()).items[1]).toMatchObject({
        name: 'yearly',
        nextAt: `${new Date().getUTCFullYear() + 1}-01-01T00:00:00.000Z`,
        lastRun: { id: 'now', status: 'completed', triggeredBy: 'admin' },
      });
    });

    test.each(['pause', 'resume', 'trigger'])(
      '%s is for admins, and for a name that is configured',
      async (action) => {
        await expect(world.as('viewer').schedules[action]('yearly')).rejects.toMatchObject({
          code: 'FORBIDDEN',
        });
        await expect(world.pawl.schedules[action]('constructor')).rejects.toMatchObject({
          code: 'SCHEDULE_NOT_FOUND',
        });
      },
    );
  },
  settings,
);
