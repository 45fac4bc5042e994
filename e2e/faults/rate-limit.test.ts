import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { DONE, onBothStores } from '../world.fixture.ts';

const CROWD = 2000;

onBothStores('a long Retry-After', (world) => {
  test("holds no slot: while thousands of runs wait it out, another provider's run finishes", async () => {
    const limited = await world.agent({}, [{ status: 429, headers: { 'retry-after': '3600' } }]);
    const crowd = await pLimit(32).map(Array.from({ length: CROWD }), () => world.begin(limited));
    const unasked = async () =>
      (await world.pawl.fleet()).queues.find(({ name }) => name === 'model.anthropic').throttled;
    await expect.poll(async () => (await unasked()) + world.requests(limited).length).toBe(CROWD);
    const asked = world.requests(limited).length;

    const other = await world.run(await world.agent({ provider: 'openai' }, [DONE]));

    expect(other.status).toBe('completed');
    expect((await world.run(await world.agent({}, [DONE]))).status).toBe('completed');
    expect((await world.pawl.runs.get(crowd[0].id)).status).toBe('waiting');
    expect(world.requests(limited).length).toBe(asked);
    expect(asked).toBeLessThan(CROWD / 4);
  }, 120_000);
});
