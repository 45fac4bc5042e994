import { EVERY_RUN, LIST_NAME_LENGTH, STATE_LABELS } from './labels.ts';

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
 * A run's row names its labels, its search keys and its shares of the totals of usage. The trigger keeps the lists and
 * the totals in step with it, whoever writes or deletes the row. A total is spread over 32 rows, so that the runs of
 * one tenant seldom wait for each other's commits.
 */
const LISTS = `
  ${LOCK}
  ALTER TABLE pawl.runs
    ADD COLUMN IF NOT EXISTS search_keys text COLLATE "C" NOT NULL DEFAULT '[]',
    ADD COLUMN IF NOT EXISTS usage jsonb NOT NULL DEFAULT '[]';
  CREATE INDEX IF NOT EXISTS runs_by_search_keys ON pawl.runs (search_keys, created_at);

  CREATE TABLE IF NOT EXISTS pawl.run_labels (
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

  CREATE OR REPLACE FUNCTION pawl.lists_of(labels text[]) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
  DECLARE
    lists text[] := ARRAY['${EVERY_RUN}'];
    label text;
    other text;
  BEGIN
    IF labels IS NULL THEN RETURN '{}'; END IF;
    FOREACH label IN ARRAY labels LOOP
      lists := lists || left(label, ${LIST_NAME_LENGTH});
      CONTINUE WHEN label <> ALL ('{${STATE_LABELS.join()}}');
      FOREACH other IN ARRAY labels LOOP
        CONTINUE WHEN other = label;
        lists := lists || (left(other, ${LIST_NAME_LENGTH}) || left(label, ${LIST_NAME_LENGTH}));
      END LOOP;
    END LOOP;
    RETURN lists;
  END $$;

  CREATE OR REPLACE FUNCTION pawl.follow_run() RETURNS trigger LANGUAGE plpgsql AS $$
  DECLARE
    run_id text := coalesce(NEW.id, OLD.id);
    run_part integer := get_byte(sha256(convert_to(run_id, 'UTF8')), 0) % 32;
    old_lists text[] := pawl.lists_of(OLD.labels);
    new_lists text[] := pawl.lists_of(NEW.labels);
    name text;
    share record;
  BEGIN
    IF old_lists <> new_lists THEN
      -- One by one, since for several at once a plan made while the table was small would read all of it.
      FOREACH name IN ARRAY old_lists LOOP
        CONTINUE WHEN name = ANY (new_lists);
        DELETE FROM pawl.run_labels WHERE list = name AND created_at = OLD.created_at AND id = run_id;
      END LOOP;
      INSERT INTO pawl.run_labels SELECT added, NEW.created_at, run_id FROM unnest(new_lists) AS added
        WHERE added <> ALL (old_lists) ON CONFLICT DO NOTHING;
    END IF;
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

  -- Release 0.1.0 had no lists, and found its runs by these two indexes.
  INSERT INTO pawl.run_labels SELECT DISTINCT unnest(pawl.lists_of(labels)) COLLATE "C", created_at, id FROM pawl.runs
    WHERE NOT EXISTS (SELECT FROM pawl.run_labels) ORDER BY 1, 2, 3;
  DROP INDEX IF EXISTS pawl.runs_by_time, pawl.runs_by_label;
`;

/** Applied in this order, each as one transaction. A migration is skipped if its `table` exists. */
export const MIGRATIONS = [
  { table: 'pawl.entries', sql: TABLES },
  { table: 'pawl.deliveries', sql: DELIVERIES },
  { table: 'pawl.run_labels', sql: LISTS },
] as const;
