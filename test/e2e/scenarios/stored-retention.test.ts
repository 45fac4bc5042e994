import { expect, test } from 'vitest';
import { DONE, onBothStores } from '../world.fixture.ts';

const DAY = 86_400_000;
const A_SECOND = { streams: { replicas: 1, retentionDays: 1000 / DAY } };

onBothStores('the retention of an installation', (world) => {
  const status = (id) =>
    world.pawl.runs.get(id).then(
      (run) => run.status,
      (error) => error.code,
    );

  test('is the one that was last configured, also for processes without the setting', async () => {
    await world.stop();
    await world.start(['reducer'], { config: A_SECOND });
    await world.restart();

    const run = await world.run(await world.agent({}, [DONE]));

    await expect.poll(() => status(run.id)).toBe('RUN_NOT_FOUND');
  });
});
