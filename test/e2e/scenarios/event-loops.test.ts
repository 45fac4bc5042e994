import { expect, test } from 'vitest';
import { call, DAY, from, listen, row } from '../../../libs/machines/workflow/src/graphs.fixture.ts';
import { notOnDbos, onBothStores } from '../world.fixture.ts';

const LARGE = 'x'.repeat(70_000);
const LOOP = row(
  listen('ticks://1'),
  { kind: 'subgraph', async: true, graph: row(call('child')), writes: 'child' },
  { kind: 'join', handles: from('child'), timeout_ms: DAY },
  call(from('heard', '/tag'), { edges: { ok: 'n0' } }),
);

onBothStores(
  'an event loop',
  (world) => {
    async function tick(run, tag) {
      await expect
        .poll(() => world.pawl.signal({ uri: 'ticks://1', value: { tag, load: tag + LARGE }, runId: run.id }))
        .toEqual([run.id]);
      await expect.poll(() => world.tags).toContain(tag);
    }

    test('sheds its old entries and children, and goes on from its snapshot after a restart', async () => {
      const run = await world.flow(LOOP);
      for (const tag of ['a', 'b', 'c', 'd']) await tick(run, tag);
      const { entries } = await world.pawl.runs.journal(run.id);
      const last = entries.findLastIndex(({ snapshot }) => snapshot);
      const [child] = await world.events(run, 'child.started');

      await world.stop();
      await world.start(undefined, { config: { streams: { replicas: 1, retentionDays: 1000 / DAY } } });
      await expect
        .poll(async () => (await world.pawl.runs.journal(run.id)).entries[0].snapshot?.seq)
        .toBeGreaterThanOrEqual(entries[last].snapshot.seq);
      await expect(world.pawl.runs.get(`${run.id}~${child.id}`)).rejects.toMatchObject({
        code: 'RUN_NOT_FOUND',
      });

      await world.restart();
      await tick(run, 'e');
      const [{ seq: first }] = await world.pawl.runs.events(run.id);
      expect(first).toBeGreaterThan(entries[last].snapshot.seq);
      await expect(world.pawl.runs.fork(run.id, { at: first - 1 })).rejects.toMatchObject({
        message: expect.stringContaining('have expired'),
      });
      const fork = await world.pawl.runs.fork(run.id, { at: first });
      await tick(fork, 'f');
      await Promise.all([run, fork].map(({ id }) => world.pawl.runs.cancel(id)));
    });
  },
  () => ({ eventsBetweenSnapshots: 30 }),
);

notOnDbos('an event loop that sheds its entries', 'It keeps every entry.');
