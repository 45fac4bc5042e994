import { createHash } from 'node:crypto';
import { EMPTY_LOG, type Listing } from '@pawl/ports';
import { decodeEntry, encodeEntry, encodeReducerJob, Values } from '@pawl/protocol';
import { startPostgres } from '@pawl/servers';
import pLimit from 'p-limit';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { job } from '../../../protocol/ports/src/contract.fixture.ts';
import { listing, task } from '../../../protocol/ports/src/listing.fixture.ts';
import { listsContract } from '../../../protocol/ports/src/lists-contract.fixture.ts';
import { storeContract } from '../../../protocol/ports/src/store-contract.fixture.ts';
import { Database } from './database.ts';
import { PostgresStore } from './store.ts';

const QUIET = { info() {}, warn() {}, error() {} };

/** Stands in for DBOS's functions. It notes each run that it wakes, and fails for the run `unwakeable`. */
const WAKER = `
  DROP SCHEMA IF EXISTS pawl CASCADE;
  CREATE SCHEMA pawl;
  CREATE TABLE pawl.woken (run text CHECK (run <> 'unwakeable'));
  CREATE FUNCTION pawl.wake(text) RETURNS void LANGUAGE sql AS 'INSERT INTO pawl.woken VALUES ($1)';`;

let server, url, admin;
beforeAll(async () => {
  server = await startPostgres();
  url = await server.createDatabase();
  admin = new Database(url).newClient();
  await admin.connect();
});
afterAll(async () => {
  await admin.end();
  await server.stop();
});

async function open() {
  const store = new PostgresStore(new Database(url), { wakeSql: (runId) => `pawl.wake(${runId})` }, QUIET);
  await store.open();
  onTestFinished(() => (store.isReady() ? store.close() : undefined));
  return store;
}

async function openEmpty() {
  await admin.query(WAKER);
  return open();
}

const column = async (sql) => (await admin.query({ text: sql, rowMode: 'array' })).rows.flat();
const entryOf = (store, input, listed?: Listing) =>
  encodeEntry(new Values(store.blobs), 'owner', { at: 0, input, events: [] }, listed);

/** This journal reads each entry's listing, so the contract's plain bytes travel inside real entries. */
function withPlainEntries(store) {
  const { journal } = store;
  const unwrap = async (entry) => Uint8Array.from((await decodeEntry(new Values(store.blobs), entry)).input);
  return Object.assign(Object.create(store), {
    journal: {
      commit: async (log, after, bytes, dispatches) =>
        journal.commit(log, after, await entryOf(store, [...bytes]), dispatches),
      async read(log, after) {
        const tail = await journal.read(log, after);
        return { ...tail, entries: await Promise.all(tail.entries.map(unwrap)) };
      },
    },
  });
}

storeContract('PostgreSQL', async () => {
  let store = await openEmpty();
  return {
    store: withPlainEntries(store),
    reopen: async () => withPlainEntries((store = await store.close().then(open))),
    jobs: async () =>
      (await column('SELECT errands FROM pawl.entries ORDER BY log, position'))
        .flatMap((outbox) => JSON.parse(outbox))
        .map(({ body }) => Buffer.from(body, 'base64').toString()),
  };
});

listsContract('PostgreSQL', async (first) => {
  const store = await openEmpty();
  const heads = new Map();
  const update = async (listings: Listing[]) => {
    await pLimit(8).map(listings, async (each) => {
      const log = `run.${each.run.id}`;
      const entry = await entryOf(store, null, each);
      heads.set(log, await store.journal.commit(log, heads.get(log) ?? EMPTY_LOG, entry, []));
    });
  };
  await update(first);
  return { lists: store.lists, update };
});

async function jobFor(store, runId) {
  const body = await encodeReducerJob(new Values(store.blobs), { runId, input: { type: 'cancel' } });
  return { kind: 'job', queue: 'reducer.inputs', key: runId, body };
}

test("a run's entry wakes its workflow unless that made it, and a conversation's wakes the run that its job is for", async () => {
  const store = await openEmpty();
  const { journal } = store;
  const entry = await entryOf(store, null);
  await journal.asWorkflowOf('own', async () => {
    await journal.commit('run.own', EMPTY_LOG, entry, []);
    await journal.commit('run.other', EMPTY_LOG, entry, []);
    await journal.commit('conversation.c', EMPTY_LOG, entry, [await jobFor(store, 'next')]);
    await journal.commit('conversation.c', EMPTY_LOG, entry, [await jobFor(store, 'loser')]);
  });
  expect(await column('SELECT run FROM pawl.woken ORDER BY run')).toEqual(['next', 'other']);
});

test.each(['run.unwakeable', 'conversation.c'])(
  'a commit to %s that cannot wake its run stores nothing',
  async (log) => {
    const store = await openEmpty();
    const entry = await entryOf(store, null, listing('unwakeable', {}, [task('t')]));
    const jobs = [job('call'), await jobFor(store, 'unwakeable')];
    await expect(store.journal.commit(log, EMPTY_LOG, entry, jobs)).rejects.toThrow('woken');

    expect((await store.journal.read(log, EMPTY_LOG)).entries).toEqual([]);
    expect((await store.lists.runs({ limit: 1 })).items).toEqual([]);
    expect((await store.lists.tasks({ limit: 1 })).items).toEqual([]);
  },
);

test('the labels of a run and of its task are stored as release 0.1.0 stored them', async () => {
  const store = await openEmpty();
  const fields = { status: 'failed', code: 'X', conversationId: 'c', startedBy: 'ada', incident: {} };
  const listed = { ...listing('a', fields, [task('a.1', ['ops'])]), watches: ['w'] };
  await store.journal.commit('run.a', EMPTY_LOG, await entryOf(store, null, listed), []);

  const hashed = (...labels) =>
    labels.map((label) => createHash('sha256').update(JSON.stringify(label)).digest('base64url'));
  expect(await column('SELECT unnest(labels) FROM pawl.runs')).toEqual(
    hashed(
      ['status', 'failed'],
      ['ref', 'support@1'],
      ['conversationId', 'c'],
      ['startedBy', 'ada'],
      ['code', 'X'],
      ['incident', true],
      ['ref', 'support'],
      ['watch', 'w'],
    ),
  );
  expect(await column('SELECT unnest(labels) FROM pawl.tasks')).toEqual(hashed(['group', 'ops']));
});

test("the store's clock tells the database's time on a machine that is an hour ahead", async () => {
  const now = Date.now;
  const ahead = vi.spyOn(Date, 'now').mockImplementation(() => now() + 3_600_000);
  onTestFinished(() => ahead.mockRestore());
  const { clock } = await openEmpty();
  expect(Math.abs(clock.now() - now())).toBeLessThan(600_000);
});
