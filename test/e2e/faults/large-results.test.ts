import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { calling, DONE, shop, useWorld } from '../world.fixture.ts';

const RESULTS = 70;

const world = useWorld('mesh', () => ({ leaseSeconds: 30, slots: { reducer: 128, model: 16, tool: 64 } }));

test('queued results of 4 MB are recorded a few at a time, and a small run passes them', async () => {
  const result = randomBytes(3_000_000).toString('base64');
  world.handlers.set('a', () => result);
  const agent = await world.agent({ allowedToolNamespaces: ['shop'] }, [calling(shop('a')), DONE]);
  const small = await world.agent({ provider: 'openai' }, [DONE]);
  await world.stop(['tool']);
  const runs = await Promise.all(Array.from({ length: RESULTS }, () => world.begin(agent)));
  await expect.poll(() => world.queue('tool.shop')).toMatchObject({ waiting: RESULTS });
  await world.stop(['reducer']);
  await world.start(['tool']);
  await expect.poll(() => world.queue('reducer.inputs')).toMatchObject({ waiting: RESULTS });

  await world.start(['reducer']);
  const { metrics, readAhead } = world.core('reducer');
  // There are slots for them all, so only their size can make them wait.
  await expect.poll(() => readAhead.of('reducer.inputs'), { interval: 1 }).toBeGreaterThan(0);
  const passer = await world.run(small);
  const ended = await Promise.all(runs.map((run) => world.end(run)));
  expect(new Set(ended.map(({ status }) => status))).toEqual(new Set(['completed']));
  expect(ended.some(({ endedAt }) => endedAt > passer.endedAt)).toBe(true);
  expect([world.calls.length, (await metrics.redeliveries.reading.get()).values]).toEqual([RESULTS, []]);
});
