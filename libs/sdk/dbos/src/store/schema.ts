/** Makes processes that start together take turns. */
const LOCK = `SELECT pg_advisory_xact_lock(hashtextextended('pawl schema', 0));`;

const RECORD = `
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

/** In order. Each is one transaction, which a database needs if it lacks the table that is named. */
export const MIGRATIONS = [
  { table: 'pawl.entries', sql: RECORD },
  { table: 'pawl.deliveries', sql: DELIVERIES },
] as const;
