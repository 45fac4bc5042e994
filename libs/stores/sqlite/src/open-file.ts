import { resolve } from 'node:path';
import { messageOf, PawlError } from '@pawl/kernel';
import { Connection, isDiskFault, STORE } from './connection.ts';
import { preparePrivateFile } from './private-files.ts';
import { ensureSchema, notAStore } from './schema.ts';

/** What the write-ahead log shrinks back to after a large value has passed through it. */
const WAL_BYTES = 16 * 1024 * 1024;

/** Takes sole possession of the file, making it and its folder if need be. */
export function openFile(file: string): Connection {
  let db: Connection | undefined;
  try {
    db = new Connection(file === ':memory:' ? file : withFolder(file));
    setUp(db);
    return db;
  } catch (error) {
    db?.close();
    throw explain(error, file);
  }
}

/** Moves the write-ahead log into the file, and cuts it to nothing. Call it between transactions. */
export function checkpoint(db: Connection): void {
  db.all(`PRAGMA ${STORE}.wal_checkpoint(TRUNCATE)`);
}

function withFolder(file: string): string {
  const path = resolve(file);
  preparePrivateFile(path);
  return path;
}

function setUp(db: Connection): void {
  db.exec(`PRAGMA ${STORE}.synchronous = FULL`);
  // What is deleted is overwritten with zeros, mostly in pages that had to be written anyway.
  db.exec(`PRAGMA ${STORE}.secure_delete = ON`);
  // It lets the file shrink, and can only be chosen while the file is empty.
  if (db.number(`PRAGMA ${STORE}.page_count`) === 0) db.exec(`PRAGMA ${STORE}.auto_vacuum = INCREMENTAL`);
  db.transaction(() => ensureSchema(db));
  db.exec(`PRAGMA ${STORE}.journal_mode = WAL; PRAGMA ${STORE}.journal_size_limit = ${WAL_BYTES}`);
  try {
    // A process that was killed may have deleted something since its last checkpoint.
    checkpoint(db);
  } catch (error) {
    // On a full disk it must start all the same, to expire runs. That ends with a checkpoint too.
    if (!isDiskFault(error)) throw error;
  }
  // Whoever held these leases has gone.
  db.run('UPDATE jobs SET lent = 0 WHERE lent = 1');
}

function explain(error: unknown, file: string): PawlError {
  if (error instanceof PawlError) return error;
  switch ((error as { code?: string }).code) {
    case 'SQLITE_BUSY':
      return new PawlError(
        'DATA_DIR_IN_USE',
        `${file} is in use by another Pawl. Stop that one, or set PAWL_DATA_DIR to another folder.`,
      );
    case 'SQLITE_NOTADB':
    case 'SQLITE_CORRUPT':
      return notAStore(file);
    default:
      return new PawlError(
        'DATA_DIR_INVALID',
        `Cannot open ${file} (${messageOf(error)}). Set PAWL_DATA_DIR to a folder that Pawl can write to.`,
        { cause: error },
      );
  }
}
