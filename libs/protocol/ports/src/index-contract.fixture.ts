import { describe, expect, onTestFinished, test } from 'vitest';
import { range } from './contract.fixture.ts';
import { listing, spending, task } from './listing.fixture.ts';
import type { Index, Listing } from './listings.ts';
import { listsContract, runIds, taskIds, usageByDay } from './lists-contract.fixture.ts';

/** As many changes as an indexer applies at once. */
const BATCH = 500;

/** Gives a fresh, empty index. The suite closes the index before it calls `reopen` or `dispose`. */
type OpenIndex = () => Promise<{ index: Index; reopen(): Promise<Index>; dispose(): Promise<void> }>;

/** The index of one test, with these listings applied and its cursor at 1. */
type Start = (listings?: Listing[]) => Promise<{ index: Index; reopen(): Promise<Index> }>;

/** What every implementation of `Index` must do. */
export function indexContract(name: string, open: OpenIndex) {
  const start: Start = async (listings) => {
    const store = await open();
    let { index } = store;
    onTestFinished(() => index.close().then(() => store.dispose()));
    for (let first = 0; listings && first <= listings.length; first += BATCH)
      await index.apply(first === 0 ? '' : '1', '1', listings.slice(first, first + BATCH));
    return { index, reopen: async () => (index = await index.close().then(() => store.reopen())) };
  };

  listsContract(name, async (listings) => {
    const { index } = await start(listings);
    return { lists: index, update: (later) => index.apply('1', '2', later) };
  });
  describe(`${name} as an index`, () => applyingContract(start));
}

function applyingContract(start: Start) {
  test('a new index is empty, and so is its cursor', async () => {
    const { index } = await start();
    expect(await index.cursor()).toBe('');
    expect(await index.runs({ limit: 5 })).toEqual({ items: [], next: null });
    expect(await index.tasks({ limit: 5 })).toEqual({ items: [], next: null });
  });

  test('listings and the cursor outlast a reopening', async () => {
    const first = listing('a', { warnings: [], conversationId: 'c' }, [task('a.t')]);
    const index = await (await start([first])).reopen();
    expect(await index.cursor()).toBe('1');
    expect(await index.runs({ limit: 5 })).toEqual({ items: [first.run], next: null });
    expect(await taskIds(index)).toEqual(['a.t']);
  });

  test('the cursor moves without listings too, and is any text', async () => {
    const { index } = await start();
    await index.apply('', '007', []);
    await index.apply('007', '8 a_-', []);
    expect(await index.cursor()).toBe('8 a_-');
  });

  test.each(['', '2'])('a batch from %j changes nothing while the cursor is at 1', async (from) => {
    const { index } = await start([listing('a')]);
    await index.apply(from, '3', [listing('b')]);
    expect([await index.cursor(), await runIds(index)]).toEqual(['1', ['a']]);
  });

  test('of racing batches exactly one is applied', async () => {
    const { index } = await start();
    await Promise.all(['1', '2', '3', '4'].map((to) => index.apply('', to, [listing(`to${to}`)])));
    expect(await runIds(index)).toEqual([`to${await index.cursor()}`]);
  });

  test('a reader sees all of a batch or none of it', async () => {
    const { index } = await start();
    const count = async () => (await index.runs({ limit: 100 })).items.length;
    const batch = range(50).map((n) => listing(`r${n}`));
    const [before, , during] = await Promise.all([count(), index.apply('', '1', batch), count()]);
    for (const seen of [before, during]) expect([0, 50]).toContain(seen);
    expect(await count()).toBe(50);
  });

  test.each(['the same', 'a later'])(
    "a listing in %s batch replaces the run's earlier one",
    async (batch) => {
      const old = listing('a', { status: 'waiting', code: 'OLD' }, [
        task('a.1', ['ops']),
        task('a.2', ['ops']),
      ]);
      const other = listing('b', { ref: 'other@1' }, [task('b.1', ['ops'])]);
      const latest = listing('a', { status: 'failed', ref: 'support@2' }, [task('a.2', ['legal'])]);
      const { index } = await start(batch === 'the same' ? [old, other, latest] : [old, other]);
      if (batch === 'a later') await index.apply('1', '2', [latest]);

      expect((await index.runs({ ref: 'support', limit: 5 })).items).toEqual([latest.run]);
      for (const query of [{ status: 'waiting' }, { code: 'OLD' }, { ref: 'support@1' }] as const) {
        expect(await runIds(index, query)).toEqual([]);
      }
      expect((await taskIds(index)).sort()).toEqual(['a.2', 'b.1']);
      expect(await taskIds(index, { groups: ['ops'] })).toEqual(['b.1']);
      expect(await taskIds(index, { groups: ['legal'] })).toEqual(['a.2']);
    },
  );

  test("a delisted run is not found by its keys, and a tenant's total goes with its last run", async () => {
    const context = { tenant: 'acme' };
    const { index } = await start([spending('a', 1, { context }), spending('b', 2, { context })]);
    await index.apply('1', '2', [{ expired: 'a' }]);
    expect(await runIds(index, { context })).toEqual(['b']);
    expect(await usageByDay(index)).toMatchObject([{ runs: 1, usage: { inputTokens: 2, cost: 0.2 } }]);
    await index.apply('2', '3', [{ expired: 'b' }]);
    expect([await runIds(index, { context }), await usageByDay(index)]).toEqual([[], []]);
  });

  test('every checked read shows its cursor, and fails with its check', async () => {
    const { index } = await start([listing('a')]);
    const lists = index.checked((cursor) => {
      if (cursor !== '1') throw new Error(`At ${cursor}.`);
    });
    expect(await runIds(lists)).toEqual(['a']);
    await index.apply('1', '2', []);
    for (const read of [runIds, taskIds, usageByDay, () => lists.watchers('x'), () => lists.counts()])
      await expect(read(lists)).rejects.toThrow('At 2.');
  });

  test('a delisted run is no longer counted, nor found by what it watched', async () => {
    const { index } = await start([{ ...listing('a', {}, [task('a.1')]), watches: ['uri x'] }]);
    await index.apply('1', '2', [{ expired: 'a' }]);
    expect([await index.watchers('uri x'), await index.counts()]).toEqual([[], { tasks: 0, incidents: 0 }]);
  });

  test('a delisted run leaves every list with its tasks, and its id can be listed again', async () => {
    const old = (id: string) => listing(id, { code: 'OLD', conversationId: 'c' }, [task(`${id}.1`, ['ops'])]);
    const { index } = await start([old('a'), old('b'), old('c')]);
    await index.apply('1', '2', [
      { expired: 'a' },
      { expired: 'unknown' },
      { expired: 'b' },
      listing('b', { at: 9 }),
    ]);

    expect(await runIds(index)).toEqual(['b', 'c']);
    for (const query of [{ code: 'OLD' }, { conversationId: 'c' }])
      expect(await runIds(index, query)).toEqual(['c']);
    for (const query of [{}, { groups: ['ops'] }]) expect(await taskIds(index, query)).toEqual(['c.1']);
  });
}
