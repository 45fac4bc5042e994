import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { DONE, onBothStores } from '../world.fixture.ts';

const CROWD = 2000;

onBothStores('a long Retry-After', (world) => {
  test("holds no slot: while thousands of runs wait it out, another provider's run finishes", async () => {
    const limited = await world.agent({}, [{ status: 429, headers: { 'retry-after': '3600' } }]);
    const crowd = await pLimit(32).map(Array.from({ length: CROWD }), () => world.begin(limited));
    await expect.poll(() => world.requests(limited).length).toBe(CROWD);
    await expect.poll(() => world.events(crowd.at(-1), 'call.deferred')).toHaveLength(1);

    const other = await world.run(await world.agent({ provider: 'openai' }, [DONE]));

    expect(other.status).toBe('completed');
    expect((await world.pawl.runs.get(crowd[0].id)).status).toBe('waiting');
    expect(world.requests(limited).length).toBe(CROWD);
  }, 120_000);
});
