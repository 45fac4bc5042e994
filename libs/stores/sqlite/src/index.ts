import type { Broker, Clock, Index } from '@pawl/ports';
import { sqliteBroker } from './broker.ts';
import { SqliteIndex } from './listings.ts';
import { openFile } from './open-file.ts';
import { Writer } from './writer.ts';

export { diskLimit } from './disk.ts';

/**
 * Opens the embedded store in a file, or in `:memory:`. The file has one owner at a time,
 * until the broker is closed or the process ends. Closing the broker closes the index too.
 */
export function openSqlite({ file, clock }: { file: string; clock: Clock }): {
  broker: Broker;
  index: Index;
} {
  const db = openFile(file);
  const writer = new Writer(db);
  return { broker: sqliteBroker(db, writer, clock), index: new SqliteIndex(db, writer) };
}
