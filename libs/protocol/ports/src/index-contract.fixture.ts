import type { RunSummary } from '@pawl/kernel';
import { describe, expect, onTestFinished, test } from 'vitest';
import { range } from './contract.fixture.ts';
import { EPOCH, listing, task } from './listing.fixture.ts';
import type { Index, Listing, Page, RunQuery, TaskQuery } from './listings.ts';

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
    if (listings) await index.apply('', '1', listings);
    return { index, reopen: async () => (index = await index.close().then(() => store.reopen())) };
  };

  describe(`${name} as an index`, () => {
    describe('applying', () => applyingContract(start));
    describe('filters', () => filtersContract(start));
    describe('paging', () => pagingContract(start));

    test('a run is found by what it watches, until it stops or expires', async () => {
      const watching = (id: string, ...watches: string[]) => ({ ...listing(id), watches });
      const { index } = await start([
        watching('a', 'uri x', 'uri "y"'),
        watching('b', 'uri x'),
        listing('c'),
      ]);
      expect((await index.watchers('uri x')).toSorted()).toEqual(['a', 'b']);
      await index.apply('1', '2', [watching('a', 'uri "y"'), { expired: 'b' }]);
      expect([await index.watchers('uri x'), await index.watchers('uri "y"')]).toEqual([[], ['a']]);
    });
  });
}

async function everyPage<Item>(read: (cursor?: string) => Promise<Page<Item>>, from?: string) {
  const pages = [await read(from)];
  for (let next; (next = pages.at(-1)!.next) !== null;) pages.push(await read(next));
  return pages.flatMap(({ items }) => items);
}

async function runIds(index: Index, query: Partial<RunQuery> = {}) {
  const runs = await everyPage((cursor) => index.runs({ limit: 2, ...query, cursor }), query.cursor);
  return runs.map(({ id }) => id);
}

function taskIds(index: Index, query: Partial<TaskQuery> = {}) {
  return everyPage((cursor) => index.tasks({ limit: 2, ...query, cursor }), query.cursor);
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

function filtersContract(start: Start) {
  const listings = [
    listing('c', { at: 3, status: 'failed', code: 'LLM_ERROR', ref: 'support@10' }),
    listing('a', { at: 1, status: 'completed', conversationId: 'chat' }),
    listing('e', { at: 5, status: 'failed', code: 'NOT_FOUND', ref: undefined }),
    listing('b', { at: 2, status: 'failed', code: 'LLM_ERROR', conversationId: 'chat' }),
    listing('d', { at: 4, ref: 'support-eu@1' }),
  ];

  test.each<[Partial<RunQuery>, string]>([
    [{}, 'edcba'],
    [{ status: 'failed' }, 'ecb'],
    [{ status: 'cancelled' }, ''],
    [{ ref: 'support' }, 'cba'],
    [{ ref: 'support@1' }, 'ba'],
    [{ ref: 'Support' }, ''],
    [{ code: 'LLM_ERROR' }, 'cb'],
    [{ conversationId: 'chat' }, 'ba'],
    [{ conversationId: '' }, ''],
    [{ since: EPOCH + 3 }, 'edc'],
    [{ until: EPOCH + 3 }, 'ba'],
    [{ since: EPOCH + 2, until: EPOCH + 5 }, 'dcb'],
    [{ since: EPOCH + 4, until: EPOCH + 2 }, ''],
    [{ since: -1, until: 8.64e15 }, 'edcba'],
    [{ until: 0 }, ''],
    [{ status: 'failed', ref: 'support' }, 'cb'],
    [{ status: 'failed', ref: 'support', code: 'LLM_ERROR', conversationId: 'chat', since: EPOCH }, 'b'],
    [{ status: 'completed', code: 'LLM_ERROR' }, ''],
  ])('%j gives the runs "%s", newest first', async (query, expected) => {
    const { index } = await start(listings);
    expect((await runIds(index, query)).join('')).toBe(expected);
  });

  test('a run is found by its incident, and by the code of that, for as long as it shows one', async () => {
    const stuck = (id: string, code: string) =>
      listing(id, { incident: { code, message: 'Down.' } as RunSummary['incident'] });
    const { index } = await start([...listings, stuck('x', 'LLM_ERROR'), stuck('y', 'TOOL_ERROR')]);
    expect(await runIds(index, { incident: true })).toEqual(['y', 'x']);
    expect(await runIds(index, { code: 'LLM_ERROR' })).toEqual(['c', 'b', 'x']);
    expect(await runIds(index, { code: 'LLM_ERROR', incident: true })).toEqual(['x']);

    await index.apply('1', '2', [listing('x')]);
    expect(await runIds(index, { incident: true })).toEqual(['y']);
    expect(await runIds(index, { code: 'LLM_ERROR' })).toEqual(['c', 'b']);
  });

  test('open tasks and incidents are counted, each once', async () => {
    const incident = { code: 'LLM_ERROR', message: 'Down.' } as RunSummary['incident'];
    const tasks = [task('y.1', ['legal', 'sales']), task('y.2')];
    const { index } = await start([listing('x', { incident }), listing('y', {}, tasks)]);
    expect(await index.counts()).toEqual({ tasks: 2, incidents: 1 });

    await index.apply('1', '2', [listing('x'), { expired: 'y' }]);
    expect(await index.counts()).toEqual({ tasks: 0, incidents: 0 });
  });

  test('two common filters find the few runs that they share', async () => {
    const rare = [1, 2, 1500, 4400];
    const { index } = await start(
      range(4500).map((at) =>
        listing(`r${at}`, {
          at,
          status: at % 2 || rare.includes(at) ? 'waiting' : 'running',
          ref: at % 2 && !rare.includes(at) ? 'other@1' : 'support@1',
        }),
      ),
    );
    expect(await runIds(index, { status: 'waiting', ref: 'support' })).toEqual([
      'r4400',
      'r1500',
      'r2',
      'r1',
    ]);
  });

  test('tasks come oldest first, once each, for one group or for all', async () => {
    const { index } = await start([
      listing('a', {}, [task('a.1', ['ops', 'legal', 'ops'], 3), task('a.2', [], 1)]),
      listing('b', {}, [task('b.1', ['ops'], 2)]),
    ]);
    expect(await taskIds(index)).toEqual(['a.2', 'b.1', 'a.1']);
    expect(await taskIds(index, { groups: ['ops'] })).toEqual(['b.1', 'a.1']);
    expect(await taskIds(index, { groups: ['legal'] })).toEqual(['a.1']);
    expect(await taskIds(index, { groups: [''] })).toEqual([]);
    expect(await taskIds(index, { groups: ['legal', 'ops', 'legal'], limit: 1 })).toEqual(['b.1', 'a.1']);
    expect(await taskIds(index, { groups: [] })).toEqual([]);
  });

  test('any text survives in a listing, and as a filter matches only itself', async () => {
    const texts = ['a', 'a\0', 'a\0b', '🦀', '\ud83e', '\ufffd', `'"\\`, '*', '%', 'a:b {c}\n'];
    const each = texts.map((text, n) =>
      listing(`r${n}`, { conversationId: text, code: text, ref: `${text}@1` }, [task(`r${n}.t`, [text])]),
    );
    const { index } = await start(each);
    for (const [n, text] of texts.entries()) {
      for (const query of [{ conversationId: text }, { code: text }, { ref: text }, { ref: `${text}@1` }]) {
        expect((await index.runs({ ...query, limit: 5 })).items).toEqual([each[n]!.run]);
      }
      expect(await taskIds(index, { groups: [text] })).toEqual([`r${n}.t`]);
    }
  });
}

function pagingContract(start: Start) {
  const twins = range(6).map((n) => listing(`r${n}`, {}, [task(`r${n}.t`)]));

  test('a page that ends the list has no next, even when it is full', async () => {
    const { index } = await start(twins);
    for (const list of ['runs', 'tasks'] as const) {
      const [short, full] = [await index[list]({ limit: 5 }), await index[list]({ limit: 6 })];
      expect([short.items.length, short.next]).toEqual([5, expect.any(String)]);
      expect([full.items.length, full.next]).toEqual([6, null]);
    }
  });

  test.each([1, 2, 4])('pages of %i keep one order among items of the same millisecond', async (limit) => {
    const { index } = await start(twins);
    expect(await runIds(index, { limit })).toEqual(await runIds(index, { limit: 6 }));
    expect(await taskIds(index, { limit })).toEqual(await taskIds(index, { limit: 6 }));
  });

  test('a cursor keeps its place while runs arrive and the item that it follows leaves', async () => {
    const { index } = await start(twins);
    const [allRuns, allTasks] = [await runIds(index), await taskIds(index)];
    const runs = await index.runs({ status: 'running', limit: 2 });
    const tasks = await index.tasks({ limit: 2 });
    await index.apply('1', '2', [
      listing('newer', { at: 1 }),
      listing(runs.items[1]!.id, { status: 'completed' }, [task(`${runs.items[1]!.id}.t`)]),
      listing(tasks.items[1]!.replace('.t', '')),
    ]);

    expect(await runIds(index, { status: 'running', cursor: runs.next! })).toEqual(allRuns.slice(2));
    expect(await taskIds(index, { cursor: tasks.next! })).toEqual(allTasks.slice(2));
  });

  test('a cursor that no page of the list gave is invalid input', async () => {
    const { index } = await start(twins);
    const given = {
      runs: (await index.runs({ limit: 1 })).next!,
      tasks: (await index.tasks({ limit: 1 })).next!,
    };
    for (const [list, other] of [
      ['runs', 'tasks'],
      ['tasks', 'runs'],
    ] as const) {
      for (const cursor of [
        '',
        '0',
        'nonsense',
        '\0🦀',
        given[list].slice(0, -2),
        `${given[list]}!`,
        given[other],
      ]) {
        await expect(index[list]({ limit: 1, cursor })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
      }
    }
  });
}
