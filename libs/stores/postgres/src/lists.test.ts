import { bucketsOf, EMPTY_LOG, type Listing } from '@pawl/ports';
import { encodeEntry, Values } from '@pawl/protocol';
import { startPostgres } from '@pawl/servers';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { range } from '../../../protocol/ports/src/contract.fixture.ts';
import { listing, spending } from '../../../protocol/ports/src/listing.fixture.ts';
import { runIds } from '../../../protocol/ports/src/lists-contract.fixture.ts';
import { Database } from './database.ts';
import { PostgresStore } from './store.ts';

const context = { tenant: 'acme' };

let server;
beforeAll(async () => {
  server = await startPostgres();
  return () => server.stop();
});

async function open() {
  const database = new Database(await server.createDatabase());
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

test("deleting a run's row takes it out of its keys' lists and out of the totals", async () => {
  const { database, lists, put } = await open();
  await put(spending('a', 5, { context }));
  expect(await lists.usage({ ...bucketsOf('tenant'), limit: 5 })).toHaveLength(1);

  await database.query('DELETE FROM pawl.runs');
  expect(await database.query('SELECT id FROM pawl.run_lists UNION SELECT bucket FROM pawl.usage')).toEqual(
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

test.each([
  ['force_custom_plan', 'ANALYZE'],
  ['force_generic_plan', 'ANALYZE'],
  ['force_custom_plan', 'SELECT 1'],
  ['force_generic_plan', 'SELECT 1'],
])("a tenant's page reads few of its many runs, under %s after %s", async (mode, preparation) => {
  const { database, lists, put } = await open();
  await put(spending('sample', 1, { context }));
  await database.query(`INSERT INTO pawl.runs
    SELECT 'r' || n, created_at + n, labels, summary, search_keys, lists FROM pawl.runs, generate_series(1, 5000) AS n`);
  await database.query(preparation);
  const query = vi.spyOn(database, 'query');
  await lists.runs({ context, limit: 10 });
  await lists.runs({ context, status: 'failed', limit: 10 });
  await lists.rekey(['tenant'], 500, async () => []);

  const client = database.newClient();
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`SET plan_cache_mode = ${mode}`);
  const rowsRead = ({ Plans = [], ...node }) =>
    Math.max(
      (node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0)) * node['Actual Loops'],
      ...Plans.map(rowsRead),
    );
  const literal = (value) => client.escapeLiteral(Array.isArray(value) ? `{${value.join()}}` : String(value));
  expect(query.mock.calls).toHaveLength(3);
  for (const at of range(3)) {
    const [sql, ...values] = query.mock.calls[at];
    await client.query(`PREPARE read${at} AS ${sql}`);
    const { rows } = await client.query(
      `EXPLAIN (ANALYZE, FORMAT JSON) EXECUTE read${at} (${values.map(literal).join()})`,
    );
    expect(rowsRead(rows[0]['QUERY PLAN'][0].Plan), sql).toBeLessThan(20);
  }
});
