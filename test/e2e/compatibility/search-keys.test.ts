import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { World } from '../world.fixture.ts';
import { RELEASES } from './cast.fixture.ts';
import { readJson, restoreStore } from './stores.fixture.ts';

const eventsOf = ({ entries }) => entries.flatMap(({ events }) => events);
const contextOf = (journal) => journal.entries[0].snapshot?.context ?? eventsOf(journal)[0].data.context;

describe.each(readdirSync(RELEASES))('the runs that %s stored', (release) => {
  test.each(['embedded', 'mesh', 'dbos'] as const)(
    'are found and totalled by their tenant (%s)',
    async (store) => {
      const base = join(RELEASES, release, 'waits', store);
      const { journals } = readJson(`${base}.json.gz`);
      const expected = journals
        .filter((journal) => contextOf(journal).tenant === 'acme')
        .map(({ runId }) => runId);
      const world = new World(store);
      await world.open();
      onTestFinished(() => world.close());
      await world.start(['gateway'], { config: await restoreStore(world, base) });

      const { items } = await world.pawl.runs.list({ context: { tenant: 'acme' }, limit: 200 });
      expect(expected.length).toBeGreaterThan(10);
      expect(items.map(({ id }) => id).sort()).toEqual(expected.sort());
      expect(items.map(({ context }) => context)).toEqual(items.map(() => ({ tenant: 'acme' })));

      // The forks have used nothing of their own yet.
      const roots = items.filter(({ parentId, forkedFrom }) => !parentId && !forkedFrom);
      const inputTokens = roots.reduce((sum, { usage }) => sum + usage.inputTokens, 0);
      expect(items.some(({ forkedFrom, usage }) => forkedFrom && usage.inputTokens > 0)).toBe(true);
      expect((await world.pawl.usage({ context: { tenant: 'acme' } })).items).toMatchObject([
        { usage: { inputTokens } },
      ]);
    },
  );
});
