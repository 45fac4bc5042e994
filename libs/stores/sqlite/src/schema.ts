import { PawlError } from '@pawl/kernel';
import { STORE, type Connection } from './connection.ts';

/** "Pawl" in ASCII. It tells our files from other SQLite databases. */
const APPLICATION_ID = 0x5061776c;

/** Rows are deleted while others still hold their numbers, so `AUTOINCREMENT` keeps those from being reused. */
const RECORD = `
  CREATE TABLE ${STORE}.entries (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    log TEXT NOT NULL,
    position INTEGER NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (log, position)
  );

  CREATE TABLE ${STORE}.jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    queue TEXT NOT NULL,
    key TEXT NOT NULL,
    at INTEGER NOT NULL,
    lent INTEGER NOT NULL DEFAULT 0,
    deliveries INTEGER NOT NULL DEFAULT 0,
    body BLOB NOT NULL,
    UNIQUE (queue, key)
  );
  CREATE INDEX ${STORE}.jobs_in_line ON jobs (lent, queue);

  CREATE TABLE ${STORE}.timers (key TEXT PRIMARY KEY, due_at INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE ${STORE}.blobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    content BLOB NOT NULL
  );

  CREATE TABLE ${STORE}.dead_letters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    label TEXT NOT NULL,
    body BLOB NOT NULL
  );
`;

const LISTINGS = `
  CREATE TABLE ${STORE}.listed (cursor TEXT NOT NULL);
  INSERT INTO listed VALUES ('');

  CREATE TABLE ${STORE}.runs (
    id TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL,
    status TEXT NOT NULL,
    name TEXT,
    ref TEXT,
    code TEXT,
    incident TEXT,
    conversation TEXT,
    starter TEXT,
    summary TEXT NOT NULL
  );
  CREATE INDEX ${STORE}.runs_by_time ON runs (created_at, id);
  CREATE INDEX ${STORE}.runs_by_status ON runs (status, created_at, id);
  CREATE INDEX ${STORE}.runs_by_name ON runs (name, created_at, id);
  CREATE INDEX ${STORE}.runs_by_ref ON runs (ref, created_at, id);
  CREATE INDEX ${STORE}.runs_by_starter ON runs (starter, created_at, id) WHERE starter IS NOT NULL;
  CREATE INDEX ${STORE}.runs_by_code ON runs (code, created_at, id) WHERE code IS NOT NULL;
  CREATE INDEX ${STORE}.runs_by_incident ON runs (incident, created_at, id) WHERE incident IS NOT NULL;
  CREATE INDEX ${STORE}.runs_by_conversation ON runs (conversation, created_at, id)
    WHERE conversation IS NOT NULL;

  CREATE TABLE ${STORE}.tasks (
    inbox TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    id TEXT NOT NULL,
    run_id TEXT NOT NULL,
    PRIMARY KEY (inbox, created_at, id)
  ) WITHOUT ROWID;
  CREATE INDEX ${STORE}.tasks_by_run ON tasks (run_id);

  CREATE TABLE ${STORE}.watches (
    key TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    run_id TEXT NOT NULL,
    PRIMARY KEY (key, created_at, run_id)
  ) WITHOUT ROWID;
  CREATE INDEX ${STORE}.watches_by_run ON watches (run_id);
`;

const PAIRS = ['name', 'ref', 'starter', 'code'].map(
  (field) => `
    CREATE INDEX ${STORE}.runs_by_${field}_status ON runs (${field}, status, created_at, id) WHERE ${field} IS NOT NULL;
    CREATE INDEX ${STORE}.runs_by_${field}_incident ON runs (${field}, incident, created_at, id) WHERE incident IS NOT NULL;`,
);

/** `run_lists` has the lists of search keys. A run's `usage` is its shares of the totals, as JSON. */
const SEARCH_KEYS = `
  CREATE TABLE ${STORE}.run_lists (
    list TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (list, created_at, id)
  ) WITHOUT ROWID;
  CREATE INDEX ${STORE}.run_lists_by_run ON run_lists (id);

  ALTER TABLE ${STORE}.runs ADD COLUMN usage TEXT;
  CREATE TABLE ${STORE}.usage (
    bucket TEXT PRIMARY KEY,
    runs REAL NOT NULL,
    input REAL NOT NULL,
    output REAL NOT NULL,
    billionths REAL NOT NULL,
    priced REAL NOT NULL,
    estimated REAL NOT NULL
  ) WITHOUT ROWID;
`;

/** A file's version is how many of these it has had. A change to the tables is one more, at the end. */
const MIGRATIONS = [`${RECORD} ${LISTINGS} ${PAIRS.join('')}`, SEARCH_KEYS];
const VERSION = MIGRATIONS.length;

/** Lays out an empty file, or brings an older one up to date. Refuses, without changing it, one that this release cannot read. */
export function ensureSchema(db: Connection): void {
  if (db.number(`SELECT count(*) FROM ${STORE}.sqlite_schema`) === 0)
    db.exec(`PRAGMA ${STORE}.application_id = ${APPLICATION_ID}; PRAGMA ${STORE}.user_version = 0`);
  if (db.number(`PRAGMA ${STORE}.application_id`) !== APPLICATION_ID) throw notAStore(db.file);

  const version = db.number(`PRAGMA ${STORE}.user_version`);
  if (version > VERSION) {
    throw new PawlError(
      'DATA_DIR_TOO_NEW',
      `${db.file} was written by a newer Pawl: its format is ${version}, and this release reads up to ${VERSION}. ` +
        'Upgrade Pawl, or set PAWL_DATA_DIR to another folder.',
    );
  }
  if (version < VERSION)
    db.exec(`${MIGRATIONS.slice(version).join('')} PRAGMA ${STORE}.user_version = ${VERSION};`);
}

export function notAStore(file: string): PawlError {
  return new PawlError(
    'DATA_DIR_INVALID',
    `${file} is not a Pawl database, or is damaged. Restore it, move it away, or set PAWL_DATA_DIR to another folder.`,
  );
}
