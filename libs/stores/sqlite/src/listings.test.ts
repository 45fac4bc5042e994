import { expect, onTestFinished, test } from 'vitest';
import { spending, task } from '../../../protocol/ports/src/listing.fixture.ts';
import { SqliteIndex } from './listings.ts';
import { openFile } from './open-file.ts';
import { Writer } from './writer.ts';

test('a delisted run leaves no row in any table', async () => {
  const db = openFile(':memory:');
  onTestFinished(() => db.close());
  const index = new SqliteIndex(db, new Writer(db));
  const filled = () =>
    db
      .all<{ name: string }>("SELECT name FROM store.sqlite_schema WHERE type = 'table' ORDER BY name")
      .map(({ name }) => name)
      .filter((name) => db.number(`SELECT count(*) FROM ${name}`) > 0);

  const run = spending('a', 5, { context: { tenant: 'acme' } });
  await index.apply('', '1', [{ ...run, tasks: [task('a.t')], watches: ['w'] }]);
  expect(filled()).toEqual(['listed', 'run_lists', 'runs', 'tasks', 'usage', 'watches']);
  await index.apply('1', '2', [{ expired: 'a' }]);
  expect(filled()).toEqual(['listed']);
});
