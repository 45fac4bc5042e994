import { EMPTY_LOG, systemClock } from '@pawl/ports';
import { expect, onTestFinished, test } from 'vitest';
import { sqliteBroker } from './broker.ts';
import { openFile } from './open-file.ts';
import { scratchFile } from './store.fixture.ts';
import { Writer } from './writer.ts';

function open() {
  const db = openFile(scratchFile());
  const broker = sqliteBroker(db, new Writer(db), systemClock);
  onTestFinished(() => broker.close());
  const commit = (bytes) => broker.journal.commit('run.r1', EMPTY_LOG, new Uint8Array(bytes), []);
  return { db, broker, commit };
}

test('a full file is an outage, under which the store stays ready', async () => {
  const { db, broker, commit } = open();
  db.exec(`PRAGMA store.max_page_count = ${db.number('PRAGMA store.page_count')}`);
  await expect(commit(100_000)).rejects.toMatchObject({
    code: 'UNAVAILABLE',
    message: expect.stringContaining('full'),
  });
  expect(broker.isReady()).toBe(true);

  db.exec('PRAGMA store.max_page_count = 1000');
  expect(await commit(100_000)).toMatchObject({ position: 1 });
});

test('a file that cannot be written is an outage, and the store is ready again as soon as it can be', async () => {
  const { db, broker, commit } = open();
  db.exec('PRAGMA query_only = true');
  await expect(commit(1)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  expect([broker.isReady(), broker.isReady()]).toEqual([false, false]);

  db.exec('PRAGMA query_only = false');
  expect(broker.isReady()).toBe(true);
});

test("a statement's own mistake is no outage", async () => {
  const { db, broker } = open();
  const write = new Writer(db).write(() => db.exec('DELETE FROM nowhere'));
  await expect(write).rejects.toMatchObject({ code: 'SQLITE_ERROR' });
  expect(broker.isReady()).toBe(true);
});
