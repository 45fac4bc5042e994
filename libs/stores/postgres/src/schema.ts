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

/**
 * A run's row names its search keys, the lists of those that it is in, and its shares of the totals of usage.
 * The trigger keeps the two other tables in step with it, whoever writes or deletes the row. A total is spread over
 * 32 rows, so that the runs of one tenant seldom wait for each other's commits.
 */
const SEARCH_KEYS = `
  ${LOCK}
  ALTER TABLE pawl.runs
    ADD COLUMN IF NOT EXISTS search_keys text COLLATE "C" NOT NULL DEFAULT '[]',
    ADD COLUMN IF NOT EXISTS lists text[] NOT NULL DEFAULT '{}',
    ADD COLUMN IF NOT EXISTS usage jsonb NOT NULL DEFAULT '[]';
  CREATE INDEX IF NOT EXISTS runs_by_search_keys ON pawl.runs (search_keys, created_at);

  CREATE TABLE IF NOT EXISTS pawl.run_lists (
    list text COLLATE "C",
    created_at bigint,
    id text COLLATE "C",
    PRIMARY KEY (list, created_at, id)
  );
  CREATE TABLE IF NOT EXISTS pawl.usage (
    bucket text COLLATE "C",
    part integer,
    runs numeric NOT NULL,
    input numeric NOT NULL,
    output numeric NOT NULL,
    billionths numeric NOT NULL,
    priced numeric NOT NULL,
    estimated numeric NOT NULL,
    PRIMARY KEY (bucket, part)
  );

  CREATE OR REPLACE FUNCTION pawl.follow_run() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE
    run_id text := coalesce(NEW.id, OLD.id);
    run_part integer := get_byte(sha256(convert_to(run_id, 'UTF8')), 0) % 32;
    name text;
    share record;
  BEGIN
    FOREACH name IN ARRAY coalesce(OLD.lists, '{}') LOOP
      CONTINUE WHEN name = ANY (NEW.lists);
      DELETE FROM pawl.run_lists WHERE list = name AND created_at = OLD.created_at AND id = run_id;
    END LOOP;
    FOREACH name IN ARRAY coalesce(NEW.lists, '{}') LOOP
      CONTINUE WHEN name = ANY (OLD.lists);
      INSERT INTO pawl.run_lists VALUES (name, NEW.created_at, run_id);
    END LOOP;
    IF coalesce(OLD.usage, '[]') = coalesce(NEW.usage, '[]') THEN RETURN NULL; END IF;

    -- In the order of the buckets, so that two runs cannot deadlock.
    FOR share IN
      SELECT given.*, sign FROM (VALUES (OLD.usage, -1), (NEW.usage, 1)) AS side (shares, sign),
        jsonb_populate_recordset(NULL::pawl.usage, shares) AS given
      ORDER BY bucket, sign DESC
    LOOP
      INSERT INTO pawl.usage AS total VALUES (
        share.bucket, run_part, share.sign * share.runs, share.sign * share.input, share.sign * share.output,
        share.sign * share.billionths, share.sign * share.priced, share.sign * share.estimated
      ) ON CONFLICT (bucket, part) DO UPDATE SET
        runs = total.runs + excluded.runs, input = total.input + excluded.input,
        output = total.output + excluded.output, billionths = total.billionths + excluded.billionths,
        priced = total.priced + excluded.priced, estimated = total.estimated + excluded.estimated;
      IF share.sign < 0 THEN
        DELETE FROM pawl.usage WHERE bucket = share.bucket AND part = run_part AND runs = 0;
      END IF;
    END LOOP;
    RETURN NULL;
  END $$;
  DROP TRIGGER IF EXISTS follow_run ON pawl.runs;
  CREATE TRIGGER follow_run AFTER INSERT OR UPDATE OR DELETE ON pawl.runs
    FOR EACH ROW EXECUTE FUNCTION pawl.follow_run();
`;

/** Applied in this order, each as one transaction. A migration is skipped if its `table` exists. */
export const MIGRATIONS = [
  { table: 'pawl.entries', sql: TABLES },
  { table: 'pawl.deliveries', sql: DELIVERIES },
  { table: 'pawl.run_lists', sql: SEARCH_KEYS },
] as const;
