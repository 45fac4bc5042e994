import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { DONE, useWorld } from '../world.fixture.ts';

const [RUNS, SLOTS] = [20, 2];

const world = useWorld('mesh', () => ({ slots: { reducer: 8, model: SLOTS, tool: 8 } }));

/** A way to NATS that can hold back all traffic, with its connections open. */
async function openLink() {
  const sockets = [];
  const proxy = createServer((near) => {
    const far = connect(Number(new URL(world.nats.url).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from
        .on('data', (data) => to.write(data))
        .on('error', () => to.destroy())
        .on('close', () => to.destroy());
      sockets.push(from);
    }
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => proxy.close());
  return {
    url: `nats://127.0.0.1:${proxy.address().port}`,
    cut: () => sockets.forEach((socket) => socket.pause()),
    mend: () => sockets.forEach((socket) => socket.resume()),
  };
}

test('a worker that was cut off for a lease begins none of the jobs that it had read ahead', async () => {
  const answers = [];
  let isOpen = false;
  const agent = await world.agent({}, () =>
    isOpen ? DONE : new Promise((resolve) => answers.push(resolve)),
  );
  await world.stop(['model']);
  const runs = await Promise.all(Array.from({ length: RUNS }, () => world.begin(agent)));
  const link = await openLink();
  await world.start(['model'], { key: 'cut', config: { natsUrl: link.url } });
  const { readAhead } = world.core('modelcut');
  await expect.poll(() => [answers.length, readAhead.of('model.anthropic')]).toEqual([SLOTS, RUNS - SLOTS]);

  link.cut();
  await world.start(['model'], { config: { slots: { model: RUNS } } });
  await expect.poll(() => answers).toHaveLength(SLOTS + RUNS);
  link.mend();
  for (const answer of answers.slice(0, SLOTS)) answer(DONE);
  await expect.poll(() => readAhead.of('model.anthropic')).toBe(0);

  isOpen = true;
  for (const answer of answers) answer(DONE);
  await Promise.all(runs.map((run) => world.end(run)));
  expect(world.requests(agent)).toHaveLength(SLOTS + RUNS);
  await world.stop(['modelcut']);
});
