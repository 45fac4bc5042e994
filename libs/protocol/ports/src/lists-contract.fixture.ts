import type { RunSummary } from '@pawl/kernel';
import { describe, expect, test } from 'vitest';
import { range } from './contract.fixture.ts';
import { searchValue } from './labels.ts';
import { EPOCH, listing, spending, task } from './listing.fixture.ts';
import type { Listing, Lists, Page, RunQuery, TaskQuery } from './listings.ts';
import { bucketsOf, readBucket, sumUsage } from './usage-totals.ts';

/** The lists of one test, with these listings in them. `update` puts in later listings. */
type StartLists = (
  listings: Listing[],
) => Promise<{ lists: Lists; update(listings: Listing[]): Promise<void> }>;

/** What every implementation of `Lists` must do. */
export function listsContract(name: string, start: StartLists) {
  describe(`the lists in ${name}`, () => {
    describe('filters', () => filtersContract(start));
    describe('search keys', () => searchKeysContract(start));
    describe('usage', () => usageContract(start));
    describe('paging', () => pagingContract(start));

    test('a run is found by what it watches, until it stops', async () => {
      const watching = (id: string, ...watches: string[]) => ({ ...listing(id), watches });
      const { lists, update } = await start([
        watching('a', 'uri x', 'uri "y"'),
        watching('b', 'uri x'),
        listing('c'),
      ]);
      expect((await lists.watchers('uri x')).toSorted()).toEqual(['a', 'b']);
      await update([watching('a', 'uri "y"'), listing('b')]);
      expect([await lists.watchers('uri x'), await lists.watchers('uri "y"')]).toEqual([[], ['a']]);
    });

    test('a run is found by who started it, and a reassigned task only by its new group', async () => {
      const started = (group: string) => listing('a', { startedBy: 'ada' }, [task('a.1', [group])]);
      const { lists, update } = await start([started('ops'), listing('b', { startedBy: 'bob' })]);
      await update([started('legal')]);
      expect(await runIds(lists, { startedBy: 'ada' })).toEqual(['a']);
      expect(await taskIds(lists, { groups: ['ops'] })).toEqual([]);
      expect(await taskIds(lists, { groups: ['legal'] })).toEqual(['a.1']);
    });
  });
}

async function everyPage<Item>(read: (cursor?: string) => Promise<Page<Item>>, from?: string) {
  const pages = [await read(from)];
  for (let next; (next = pages.at(-1)!.next) !== null;) pages.push(await read(next));
  return pages.flatMap(({ items }) => items);
}

export async function runIds(lists: Lists, query: Partial<RunQuery> = {}) {
  const runs = await everyPage((cursor) => lists.runs({ limit: 2, ...query, cursor }), query.cursor);
  return runs.map(({ id }) => id);
}

export function taskIds(lists: Lists, query: Partial<TaskQuery> = {}) {
  return everyPage((cursor) => lists.tasks({ limit: 2, ...query, cursor }), query.cursor);
}

function filtersContract(start: StartLists) {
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
    const { lists } = await start(listings);
    expect((await runIds(lists, query)).join('')).toBe(expected);
  });

  test('a run is found by its incident, and by the code of that, for as long as it shows one', async () => {
    const stuck = (id: string, code: string) =>
      listing(id, { incident: { code, message: 'Down.' } as RunSummary['incident'] });
    const { lists, update } = await start([...listings, stuck('x', 'LLM_ERROR'), stuck('y', 'TOOL_ERROR')]);
    expect(await runIds(lists, { incident: true })).toEqual(['y', 'x']);
    expect(await runIds(lists, { code: 'LLM_ERROR' })).toEqual(['c', 'b', 'x']);
    expect(await runIds(lists, { code: 'LLM_ERROR', incident: true })).toEqual(['x']);

    await update([listing('x')]);
    expect(await runIds(lists, { incident: true })).toEqual(['y']);
    expect(await runIds(lists, { code: 'LLM_ERROR' })).toEqual(['c', 'b']);
  });

  test('open tasks and incidents are counted, each once', async () => {
    const incident = { code: 'LLM_ERROR', message: 'Down.' } as RunSummary['incident'];
    const tasks = [task('y.1', ['legal', 'sales']), task('y.2')];
    const { lists, update } = await start([listing('x', { incident }), listing('y', {}, tasks)]);
    expect(await lists.counts()).toEqual({ tasks: 2, incidents: 1 });

    await update([listing('x'), listing('y')]);
    expect(await lists.counts()).toEqual({ tasks: 0, incidents: 0 });
  });

  test('two common filters find the few runs that they share', async () => {
    const rare = [1, 2, 1500, 4400];
    const { lists } = await start(
      range(4500).map((at) =>
        listing(`r${at}`, {
          at,
          status: at % 2 || rare.includes(at) ? 'waiting' : 'running',
          ref: at % 2 && !rare.includes(at) ? 'other@1' : 'support@1',
        }),
      ),
    );
    expect(await runIds(lists, { status: 'waiting', ref: 'support' })).toEqual([
      'r4400',
      'r1500',
      'r2',
      'r1',
    ]);
  });

  test('tasks come oldest first, once each, for one group or for all', async () => {
    const { lists } = await start([
      listing('a', {}, [task('a.1', ['ops', 'legal', 'ops'], 3), task('a.2', [], 1)]),
      listing('b', {}, [task('b.1', ['ops'], 2)]),
    ]);
    expect(await taskIds(lists)).toEqual(['a.2', 'b.1', 'a.1']);
    expect(await taskIds(lists, { groups: ['ops'] })).toEqual(['b.1', 'a.1']);
    expect(await taskIds(lists, { groups: ['legal'] })).toEqual(['a.1']);
    expect(await taskIds(lists, { groups: [''] })).toEqual([]);
    expect(await taskIds(lists, { groups: ['legal', 'ops', 'legal'], limit: 1 })).toEqual(['b.1', 'a.1']);
    expect(await taskIds(lists, { groups: [] })).toEqual([]);
  });

  test('a personal task is listed only for its group, and is not counted', async () => {
    const personal = (id: string, group: string, at: number) => ({
      ...task(id, [group], at),
      personal: true as const,
    });
    const { lists } = await start([
      listing('a', {}, [personal('a.1', 'user:ada', 1), task('a.2', ['ops', 'user:ada'], 2)]),
      listing('b', {}, [personal('b.1', 'user:bob', 3), task('b.2', ['legal'], 4)]),
    ]);
    expect(await taskIds(lists)).toEqual(['a.2', 'b.2']);
    expect(await taskIds(lists, { ownGroup: 'user:ada' })).toEqual(['a.1', 'a.2', 'b.2']);
    expect(await taskIds(lists, { groups: ['legal'], ownGroup: 'user:bob' })).toEqual(['b.1', 'b.2']);
    expect(await taskIds(lists, { groups: [], ownGroup: 'user:bob' })).toEqual(['b.1']);
    expect(await taskIds(lists, { groups: ['user:bob'] })).toEqual(['b.1']);
    expect((await lists.counts()).tasks).toBe(2);
  });

  test('a listing keeps the run that answered for its own', async () => {
    const { lists } = await start([listing('a', { answeredBy: 'b' })]);
    expect((await lists.runs({ limit: 1 })).items).toMatchObject([{ answeredBy: 'b' }]);
  });

  test('any text survives in a listing, and as a filter matches only itself', async () => {
    const texts = ['a', 'a\0', 'a\0b', '🦀', '\ud83e', '\ufffd', `'"\\`, '*', '%', 'a:b {c}\n'];
    const each = texts.map((text, n) =>
      listing(`r${n}`, { conversationId: text, code: text, ref: `${text}@1` }, [task(`r${n}.t`, [text])]),
    );
    const { lists } = await start(each);
    for (const [n, text] of texts.entries()) {
      for (const query of [{ conversationId: text }, { code: text }, { ref: text }, { ref: `${text}@1` }]) {
        expect((await lists.runs({ ...query, limit: 5 })).items).toEqual([each[n]!.run]);
      }
      expect(await taskIds(lists, { groups: [text] })).toEqual([`r${n}.t`]);
    }
  });
}

function searchKeysContract(start: StartLists) {
  const incident = { code: 'LLM_ERROR', message: 'Down.' } as RunSummary['incident'];
  const listings = [
    listing('a', { at: 1, context: { tenant: 'acme', customer: 'c-7' }, conversationId: 'chat' }),
    listing('b', { at: 2, context: { tenant: 'acme', customer: 'c-8' }, status: 'failed', startedBy: 'ada' }),
    listing('c', { at: 3, context: { tenant: 'c-7' }, conversationId: 'chat' }),
    listing('d', { at: 4, context: { tenant: 'zeta', customer: 'c-7' }, incident }),
    listing('e', { at: 5, context: { tenant: 'acme' }, ref: 'other@1' }),
    listing('f', { at: 6 }),
  ];

  test('a run is found by each of its keys, together with any other filter', async () => {
    const { lists } = await start(listings);
    for (const [query, expected] of [
      [{ context: {} }, 'fedcba'],
      [{ context: { tenant: 'acme' } }, 'eba'],
      [{ context: { customer: 'c-7' } }, 'da'],
      [{ context: { customer: '' } }, ''],
      [{ context: { tenant: 'acme', customer: 'c-7' } }, 'a'],
      [{ context: { tenant: 'zeta', customer: 'c-8' } }, ''],
      [{ context: { tenant: 'acme' }, status: 'running' }, 'ea'],
      [{ context: { tenant: 'acme' }, ref: 'other' }, 'e'],
      [{ context: { tenant: 'acme' }, startedBy: 'ada', status: 'failed' }, 'b'],
      [{ context: { tenant: 'acme' }, conversationId: 'chat' }, 'a'],
      [{ context: { customer: 'c-7' }, incident: true, status: 'running' }, 'd'],
      [{ context: { tenant: 'acme' }, since: EPOCH + 2, until: EPOCH + 5 }, 'b'],
    ] as [Partial<RunQuery>, string][])
      expect([query, (await runIds(lists, query)).join('')]).toEqual([query, expected]);
  });

  test("a run moves between its tenant's lists as its status changes", async () => {
    const context = { tenant: 'acme' };
    const { lists, update } = await start([listing('a', { context })]);
    await update([listing('a', { context, status: 'completed' })]);
    expect(await runIds(lists, { context, status: 'running' })).toEqual([]);
    expect(await runIds(lists, { context, status: 'completed' })).toEqual(['a']);
    expect(await runIds(lists, { context })).toEqual(['a']);
  });

  test('any text as a value finds only its own run, and has a total of its own', async () => {
    const long = 'x'.repeat(100_000);
    const texts = [
      '',
      'a',
      'a\0',
      'a b',
      'a\t\n',
      '🦀',
      '\ud83e',
      '\ufffd',
      `'"\\`,
      'null',
      '\0'.repeat(256),
      long,
      `${long}y`,
    ];
    const { lists } = await start(
      texts.map((text, n) => spending(`r${n}`, n + 1, { context: { tenant: searchValue(text) } })),
    );
    for (const [n, tenant] of texts.entries()) {
      expect(await runIds(lists, { context: { tenant } })).toEqual([`r${n}`]);
      const totals = await lists.usage({ ...bucketsOf('tenant', searchValue(tenant)), limit: 5 });
      expect(totals.map(({ bucket, input }) => [readBucket(bucket).value, input])).toEqual([
        [searchValue(tenant), n + 1],
      ]);
    }
  });
}

export async function usageByDay(lists: Lists) {
  const totals = await lists.usage({ ...bucketsOf('tenant'), limit: 100 });
  return totals.map((total) => ({ ...readBucket(total.bucket), ...sumUsage([total]) }));
}

function usageContract(start: StartLists) {
  const context = { tenant: 'acme' };
  const DAY_MS = 86_400_000;

  test("each tenant has a total for each day, without its runs' children and their forks' shared part", async () => {
    const { lists } = await start([
      spending('a', 10, { context }),
      spending('a~child', 4, { context, parentId: 'a' }),
      { ...spending('fork', 12, { context }), sharedUsage: { inputTokens: 10, outputTokens: 1, cost: 1 } },
      spending('unused', 0, { context, usage: { inputTokens: 0, outputTokens: 0 } }),
      spending('later', 1, { context, at: DAY_MS }),
      spending('nobody', 0, { usage: { inputTokens: 7, outputTokens: 2, estimated: true } }),
    ]);
    expect(await usageByDay(lists)).toEqual([
      { value: 'acme', date: '2030-01-01', runs: 2, usage: { inputTokens: 12, outputTokens: 1, cost: 1.2 } },
      { value: 'acme', date: '2030-01-02', runs: 1, usage: { inputTokens: 1, outputTokens: 1, cost: 0.1 } },
      {
        value: null,
        date: '2030-01-01',
        runs: 1,
        usage: { inputTokens: 7, outputTokens: 2, estimated: true },
      },
    ]);
  });

  test("a later listing replaces the run's share", async () => {
    const runs = (tokens: number) => range(40).map((n) => spending(`r${n}`, tokens, { context }));
    const { lists, update } = await start(runs(1));
    await update(runs(3));
    expect(await usageByDay(lists)).toMatchObject([{ runs: 40, usage: { inputTokens: 120, cost: 12 } }]);
  });

  test('totals are read on from the last one', async () => {
    const { lists } = await start(range(3).map((n) => spending(`r${n}`, 1, { context, at: n * DAY_MS })));
    const first = await lists.usage({ ...bucketsOf('tenant'), limit: 2 });
    const rest = await lists.usage({ ...bucketsOf('tenant'), after: first[1]!.bucket, limit: 2 });
    expect([first.length, rest.map(({ bucket }) => readBucket(bucket).date)]).toEqual([2, ['2030-01-03']]);
  });
}

function pagingContract(start: StartLists) {
  const twins = range(6).map((n) => listing(`r${n}`, {}, [task(`r${n}.t`)]));

  test('a page that ends the list has no next, even when it is full', async () => {
    const { lists } = await start(twins);
    for (const list of ['runs', 'tasks'] as const) {
      const [short, full] = [await lists[list]({ limit: 5 }), await lists[list]({ limit: 6 })];
      expect([short.items.length, short.next]).toEqual([5, expect.any(String)]);
      expect([full.items.length, full.next]).toEqual([6, null]);
    }
  });

  test.each([1, 2, 4])('pages of %i keep one order among items of the same millisecond', async (limit) => {
    const { lists } = await start(twins);
    expect(await runIds(lists, { limit })).toEqual(await runIds(lists, { limit: 6 }));
    expect(await taskIds(lists, { limit })).toEqual(await taskIds(lists, { limit: 6 }));
  });

  test('a cursor keeps its place while runs arrive and the item that it follows leaves', async () => {
    const { lists, update } = await start(twins);
    const [allRuns, allTasks] = [await runIds(lists), await taskIds(lists)];
    const runs = await lists.runs({ status: 'running', limit: 2 });
    const tasks = await lists.tasks({ limit: 2 });
    await update([
      listing('newer', { at: 1 }),
      listing(runs.items[1]!.id, { status: 'completed' }, [task(`${runs.items[1]!.id}.t`)]),
      listing(tasks.items[1]!.replace('.t', '')),
    ]);

    expect(await runIds(lists, { status: 'running', cursor: runs.next! })).toEqual(allRuns.slice(2));
    expect(await taskIds(lists, { cursor: tasks.next! })).toEqual(allTasks.slice(2));
  });

  test('a cursor that no page of the list gave is invalid input', async () => {
    const { lists } = await start(twins);
    const given = {
      runs: (await lists.runs({ limit: 1 })).next!,
      tasks: (await lists.tasks({ limit: 1 })).next!,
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
        await expect(lists[list]({ limit: 1, cursor })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
      }
    }
  });
}
