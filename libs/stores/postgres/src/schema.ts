/** Processes that start together would otherwise race to create the same tables. */
const LOCK = `SELECT pg_advisory_xact_lock(hashtextextended('pawl schema', 0));`;

/** The column `errands` holds an entry's outbox rows, as JSON. */
const TABLES = `
  ${LOCK}
  CREATE SCHEMA IF NOT EXISTS pawl;

  CREATE TABLE IF NOT EXISTS pawl.host (one boolean PRIMARY KEY DEFAULT true CHECK (one), dbos_schema text NOT NULL);

  CREATE TABLE IF NOT EXISTS pawl.entries (
    log text COLLATE "C" NOT NULL,
    position integer NOT NULL,
    entry bytea NOT NULL,
    errands text NOT NULL,
    PRIMARY KEY (log, position)
  );
  CREATE TABLE IF NOT EXISTS pawl.blobs (key text COLLATE "C" PRIMARY KEY, content bytea NOT NULL);

  CREATE TABLE IF NOT EXISTS pawl.runs (
    id text COLLATE "C" PRIMARY KEY,
    created_at bigint NOT NULL,
    labels text[] NOT NULL,
    summary text NOT NULL
  );
  CREATE INDEX IF NOT EXISTS runs_by_time ON pawl.runs (created_at, id);
  CREATE INDEX IF NOT EXISTS runs_by_label ON pawl.runs USING gin (labels);

  CREATE TABLE IF NOT EXISTS pawl.tasks (
    id text COLLATE "C" PRIMARY KEY,
    run_id text COLLATE "C" NOT NULL,
    created_at bigint NOT NULL,
    labels text[] NOT NULL
  );
  CREATE INDEX IF NOT EXISTS tasks_by_time ON pawl.tasks (created_at, id);
  CREATE INDEX IF NOT EXISTS tasks_by_run ON pawl.tasks (run_id);
  CREATE INDEX IF NOT EXISTS tasks_by_label ON pawl.tasks USING gin (labels);
`;

const DELIVERIES = `
  ${LOCK}
  CREATE TABLE IF NOT EXISTS pawl.deliveries (attempt text COLLATE "C" PRIMARY KEY, count integer NOT NULL);
`;

/** Applied in this order, each as one transaction. A migration is skipped if its `table` exists. */
export const MIGRATIONS = [
  { table: 'pawl.entries', sql: TABLES },
  { table: 'pawl.deliveries', sql: DELIVERIES },
] as const;
