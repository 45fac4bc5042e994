import { bucketsOf, EMPTY_LOG, type Listing } from '@pawl/ports';
import { encodeEntry, Values } from '@pawl/protocol';
import { startPostgres } from '@pawl/servers';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { EPOCH, listing, spending } from '../../../protocol/ports/src/listing.fixture.ts';
import { runIds } from '../../../protocol/ports/src/lists-contract.fixture.ts';
import { Database } from './database.ts';
import { listingRow } from './lists.ts';
import { MIGRATIONS } from './schema.ts';
import { PostgresStore } from './store.ts';

const context = { tenant: 'acme' };

let server;
beforeAll(async () => {
  server = await startPostgres();
  return () => server.stop();
});

async function open(prepare = async () => {}) {
  const database = new Database(await server.createDatabase());
  await prepare(database);
  const store = new PostgresStore(database, { wakeSql: () => '1' }, console);
  await store.open();
  onTestFinished(() => store.close());
  const heads = new Map();
  async function put(listed: Listing) {
    const log = `run.${listed.run.id}`;
    const entry = await encodeEntry(
      new Values(store.blobs),
      'owner',
      { at: 0, input: null, events: [] },
      listed,
    );
    heads.set(log, await store.journal.commit(log, heads.get(log) ?? EMPTY_LOG, entry, []));
  }
  return { database, lists: store.lists, put };
}

test("deleting a run's row takes it out of its lists and out of the totals", async () => {
  const { database, lists, put } = await open();
  await put(spending('a', 5, { context }));
  expect(await lists.usage({ ...bucketsOf('tenant'), limit: 5 })).toHaveLength(1);

  await database.query('DELETE FROM pawl.runs');
  expect(await database.query('SELECT id FROM pawl.run_labels UNION SELECT bucket FROM pawl.usage')).toEqual(
    [],
  );
});

test('a run that moves on while it is given a key keeps its new listing, and is given the key again', async () => {
  const { lists, put } = await open();
  await put({ ...listing('a'), watches: ['w'] });
  const keyed = async (listings: Listing[]) =>
    listings.map(({ run }) => ({ run: { ...run, context }, tasks: [], searchKeys: ['tenant'] }));
  const overtaken = async (listings: Listing[]) => {
    await put({ ...listing('a', { status: 'waiting' }), watches: ['w'] });
    return keyed(listings);
  };

  const done = [];
  for (const complete of [overtaken, keyed, keyed]) done.push(await lists.rekey(['tenant'], 5, complete));
  expect(done).toEqual([false, false, true]);
  expect(await runIds(lists, { context, status: 'waiting' })).toEqual(['a']);
  expect([await runIds(lists, { status: 'running' }), await lists.watchers('w')]).toEqual([[], ['a']]);
});

/** Stores so many copies of a run, a millisecond apart, with the columns that release 0.1.0 had. */
function insertCopies(database: Database, listed: Listing, count = 1) {
  const { id, time, labels, summary } = JSON.parse(listingRow(listed));
  return database.query(
    `INSERT INTO pawl.runs (id, created_at, labels, summary)
     SELECT $1::text || n, $2::bigint + n, $3, $4 FROM generate_series(1, $5) AS n`,
    ...[id, time, labels, summary, count],
  );
}

test('the runs of release 0.1.0 are found by their labels at once, and so is what it writes afterwards', async () => {
  const { database, lists } = await open(async (old) => {
    const client = old.newClient();
    await client.connect();
    await client.query(`${MIGRATIONS[0].sql}
      CREATE INDEX runs_by_time ON pawl.runs (created_at, id);
      CREATE INDEX runs_by_label ON pawl.runs USING gin (labels);`);
    await client.end();
    await insertCopies(old, { ...listing('a', { incident: { code: 'X' } }), watches: ['w'] });
    await insertCopies(old, listing('b', { at: 5, status: 'failed', ref: 'bare', startedBy: 'ada' }));
  });
  expect(await runIds(lists, {})).toEqual(['b', 'a']);
  expect(await runIds(lists, { status: 'failed', ref: 'bare', startedBy: 'ada' })).toEqual(['b']);
  expect([await lists.watchers('w'), (await lists.counts()).incidents]).toEqual([['a1'], 1]);

  const { labels } = JSON.parse(listingRow(listing('a', { status: 'failed' })));
  await database.query("UPDATE pawl.runs SET labels = $1 WHERE id = 'a1'", labels);
  expect(await runIds(lists, { status: 'failed', ref: 'support' })).toEqual(['a']);
  expect([await runIds(lists, { status: 'running' }), await lists.watchers('w')]).toEqual([[], []]);
});

test('a page reads few of many runs, whatever its filters match and whatever the planner knows', async () => {
  const { database, lists } = await open();
  const busy = { status: 'completed', startedBy: 'ada', conversationId: 'long', context };
  const rare = { status: 'waiting', ref: 'rare@1', startedBy: 'bo', conversationId: 'short', code: 'RARE' };
  await insertCopies(database, listing('rare', { ...rare, context: { ...context, customer: 'c' } }), 3);
  await insertCopies(
    database,
    listing('failed', { at: 10, status: 'failed', ref: 'other@1', code: 'X' }),
    1000,
  );
  await insertCopies(database, listing('busy', { at: 10, ...busy }), 2000);

  const pages = [
    [{}, 10],
    [{ since: EPOCH + 500, until: EPOCH + 900 }, 10],
    [{ context }, 10],
    [{ context, status: 'completed', ref: 'support', startedBy: 'ada' }, 10],
    [{ context: { ...context, customer: 'c' } }, 3],
    ...[{ status: 'waiting' }, { ref: 'rare' }, { startedBy: 'bo' }, { code: 'RARE' }].map((one) => [one, 3]),
    [{ conversationId: 'short' }, 3],
    [{ incident: true, ref: 'support' }, 0],
    [{ status: 'completed', code: 'X' }, 0],
    ...[
      { context },
      { ref: 'support' },
      { ref: 'support@1' },
      { startedBy: 'ada' },
      { conversationId: 'long' },
    ].map((one) => [{ ...one, status: 'failed' }, 0]),
  ];
  const query = vi.spyOn(database, 'query');
  for (const [filters, found] of pages)
    expect((await lists.runs({ ...filters, limit: 10 })).items, JSON.stringify(filters)).toHaveLength(found);
  await lists.rekey([], 500, async () => []);
  await Promise.all([lists.watchers('w'), lists.counts()]);
  const statements = [...query.mock.calls];
  expect(statements).toHaveLength(pages.length + 3);

  const client = database.newClient();
  await client.connect();
  onTestFinished(() => client.end());
  const rowsRead = ({ Plans = [], ...node }) =>
    Math.max(
      (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0)) * node['Actual Loops'],
      ...Plans.map(rowsRead),
    );
  const literal = (value) =>
    client.escapeLiteral(
      Array.isArray(value) ? `{${value.map((each) => `"${each}"`).join()}}` : String(value),
    );
  for (const preparation of ['SELECT 1', 'ANALYZE']) {
    await client.query(preparation);
    for (const mode of ['force_custom_plan', 'force_generic_plan']) {
      for (const [sql, ...values] of statements) {
        await client.query(`SET plan_cache_mode = ${mode}; DEALLOCATE ALL; PREPARE page AS ${sql}`);
        const { rows } = await client.query(
          `EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE page (${values.map(literal).join()})`,
        );
        const about = `${mode} after ${preparation}: ${JSON.stringify(values)} ${sql}`;
        expect(rowsRead(rows[0]['QUERY PLAN'][0].Plan), about).toBeLessThan(40);
      }
    }
  }
});
