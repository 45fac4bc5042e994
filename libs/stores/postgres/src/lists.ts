import type { RunSummary } from '@pawl/kernel';
import {
  INCIDENT_LABEL,
  labelsOfQuery,
  labelsOfRun,
  pageOf,
  placeOf,
  USAGE_FIGURES,
  usageTotalsOf,
  type Listing,
  type Page,
  type RekeyableLists,
  type RunQuery,
  type TaskQuery,
  type UsageRange,
  type UsageTotal,
} from '@pawl/ports';
import pLimit from 'p-limit';
import type { Database } from './database.ts';
import { hashGroup, hashLabel, hashWatch, listOf, listsFor } from './labels.ts';

const { MIN_SAFE_INTEGER: EARLIEST, MAX_SAFE_INTEGER: LATEST } = Number;

/** It leaves most of the pool to the runs. */
const REKEYS_AT_ONCE = 4;
/** The label of a personal task. No hash is this short. */
const PERSONAL = 'personal';

const ROW_TYPE = 'id text, time bigint, labels text[], summary text, search_keys text, usage jsonb';

/**
 * Steps back in time through the lists `$1` together. Each step goes to the oldest of their next runs, since no newer
 * one can be in them all, so there are no more steps than the shortest list has runs. Every read is of one row by an
 * index, which leaves the planner no choice that missing statistics could spoil.
 */
const RUNS = `
  WITH RECURSIVE walk (created_at, id, summary, found) AS (
    SELECT $4::bigint, $5::text COLLATE "C", NULL::text, 0
    UNION ALL
    SELECT next.created_at, next.id, run.summary, walk.found + (run.summary IS NOT NULL)::integer
    FROM walk, LATERAL (
      SELECT head.* FROM unnest($1::text[]) AS name LEFT JOIN LATERAL (
        SELECT created_at, id FROM pawl.run_labels WHERE list = name AND (created_at, id) < (walk.created_at, walk.id)
        ORDER BY created_at DESC, id DESC LIMIT 1
      ) AS head ON true
      ORDER BY head.created_at NULLS FIRST, head.id LIMIT 1
    ) AS next, LATERAL (
      SELECT CASE WHEN labels @> $2 THEN summary END AS summary FROM pawl.runs WHERE id = next.id LIMIT 1
    ) AS run
    WHERE walk.found < $6 AND next.created_at >= $3
  )
  SELECT created_at::float8 AS time, id, summary FROM walk WHERE summary IS NOT NULL ORDER BY found`;

/** One of the runs' sets of search keys that lacks any of `$1`. It steps through the index from set to set. */
const LACKING_KEYS = `
  WITH RECURSIVE sets (keys) AS (
    SELECT min(search_keys) FROM pawl.runs
    UNION ALL
    SELECT (SELECT min(search_keys) FROM pawl.runs WHERE search_keys > keys) FROM sets WHERE keys IS NOT NULL
  )
  SELECT keys FROM sets WHERE NOT keys::jsonb @> $1::jsonb LIMIT 1`;

/** The newest runs with one set of keys. Given an equality, the planner may walk all runs by their time instead. */
const WITH_KEYS = `
  SELECT summary FROM (
    SELECT summary, search_keys FROM pawl.runs WHERE search_keys <= $1
    ORDER BY search_keys DESC, created_at DESC LIMIT $2
  ) AS newest WHERE search_keys = $1`;

/** One run at a time, since a statement that locked the totals of several could deadlock with a run's commit. */
const REKEY = `
  UPDATE pawl.runs SET labels = ARRAY(SELECT DISTINCT unnest(runs.labels || given.labels)), summary = given.summary,
    search_keys = given.search_keys, usage = given.usage
  FROM json_to_record($1) AS given (${ROW_TYPE})
  WHERE runs.id = given.id AND runs.summary = $2 AND runs.search_keys = $3`;

const USAGE = `
  SELECT bucket, ${USAGE_FIGURES.map((name) => `sum(${name})::float8 AS ${name}`).join(', ')} FROM pawl.usage
  WHERE bucket > $1 AND bucket < $2 GROUP BY bucket ORDER BY bucket LIMIT $3`;

/**
 * The `WITH` clauses that store a listing, for a statement whose earlier clause `appended` has a row if the entry was
 * appended. `row` is the SQL of the parameter that holds the result of `listingRow`, or null.
 */
export const listingClauses = (row: string): string => `
  listing AS (
    SELECT given.* FROM appended,
      json_to_record(${row}) AS given (${ROW_TYPE}, tasks json)
    WHERE ${row} IS NOT NULL
  ),
  listed AS (
    INSERT INTO pawl.runs (id, created_at, labels, summary, search_keys, usage)
    SELECT id, time, labels, summary, search_keys, usage FROM listing
    ON CONFLICT (id) DO UPDATE SET labels = excluded.labels, summary = excluded.summary,
      search_keys = excluded.search_keys, usage = excluded.usage
  ),
  open AS (
    SELECT task.id, listing.id AS run_id, task.time, task.labels
    FROM listing, json_to_recordset(tasks) AS task (id text, time bigint, labels text[])
  ),
  opened AS (INSERT INTO pawl.tasks SELECT * FROM open ON CONFLICT (id) DO UPDATE SET labels = excluded.labels),
  closed AS (DELETE FROM pawl.tasks WHERE run_id = (SELECT id FROM listing) AND id NOT IN (SELECT id FROM open))`;

export function listingRow(listing: Listing): string {
  const { run, tasks, watches = [], searchKeys = [] } = listing;
  return JSON.stringify({
    id: run.id,
    time: Date.parse(run.createdAt),
    labels: [...labelsOfRun(run).map(hashLabel), ...watches.map(hashWatch)],
    summary: JSON.stringify(run),
    search_keys: JSON.stringify(searchKeys),
    usage: usageTotalsOf(listing),
    tasks: tasks.map((task) => ({
      id: task.id,
      time: Date.parse(task.createdAt),
      labels: [...task.groups.map(hashGroup), ...(task.personal ? [PERSONAL] : [])],
    })),
  });
}

/** The lists. An entry and its listing are one statement, so they need no indexer and are never behind. */
export class PostgresLists implements RekeyableLists {
  constructor(private readonly database: Database) {}

  async runs(query: RunQuery): Promise<Page<RunSummary>> {
    const { limit, cursor, since = EARLIEST, until = LATEST } = query;
    const place = cursor === undefined ? undefined : placeOf('runs', cursor);
    const end = place && place.time < until ? place : { time: until, id: '' };
    const labels = labelsOfQuery(query).map(hashLabel);
    const rows = await this.database.query<{ time: number; id: string; summary: string }>(
      RUNS,
      ...[listsFor(labels), labels, since, end.time, end.id, limit + 1],
    );
    return pageOf('runs', rows, limit, ({ summary }) => JSON.parse(summary) as RunSummary);
  }

  async tasks(query: TaskQuery): Promise<Page<string>> {
    const { groups, ownGroup, limit, cursor, since = EARLIEST, until = LATEST } = query;
    const start = cursor === undefined ? { time: EARLIEST, id: '' } : placeOf('tasks', cursor);
    const rows = await this.database.query<{ time: number; id: string }>(
      `SELECT created_at::float8 AS time, id FROM pawl.tasks
       WHERE (labels && $1 OR ($7 AND NOT labels @> '{${PERSONAL}}'))
         AND created_at >= $2 AND created_at < $3 AND (created_at, id) > ($4, $5)
       ORDER BY created_at, id LIMIT $6`,
      [...(groups ?? []), ...(ownGroup === undefined ? [] : [ownGroup])].map(hashGroup),
      ...[since, until, start.time, start.id, limit + 1, groups === undefined],
    );
    return pageOf('tasks', rows, limit, ({ id }) => id);
  }

  async watchers(watch: string): Promise<string[]> {
    const sql = 'SELECT id FROM pawl.run_labels WHERE list = $1 ORDER BY created_at, id';
    return (await this.database.query<{ id: string }>(sql, listOf(hashWatch(watch)))).map(({ id }) => id);
  }

  async counts(): Promise<{ tasks: number; incidents: number }> {
    const [counts = { tasks: 0, incidents: 0 }] = await this.database.query<{
      tasks: number;
      incidents: number;
    }>(
      `SELECT (SELECT count(*)::int FROM pawl.tasks WHERE NOT labels @> '{${PERSONAL}}') AS tasks,
         count(*)::int AS incidents
       FROM pawl.run_labels WHERE list = $1`,
      listOf(hashLabel(INCIDENT_LABEL)),
    );
    return counts;
  }

  usage({ after, before, limit }: UsageRange): Promise<UsageTotal[]> {
    return this.database.query<UsageTotal>(USAGE, after, before, limit);
  }

  async rekey(...[keys, limit, complete]: Parameters<RekeyableLists['rekey']>): Promise<boolean> {
    const [lacking] = await this.database.query<{ keys: string }>(LACKING_KEYS, JSON.stringify(keys));
    if (!lacking) return true;
    const rows = await this.database.query<{ summary: string }>(WITH_KEYS, lacking.keys, limit);
    const listings = rows.map(({ summary }) => ({ run: JSON.parse(summary) as RunSummary, tasks: [] }));
    const completed = await complete(listings, JSON.parse(lacking.keys) as string[]);
    await pLimit(REKEYS_AT_ONCE).map(completed, (listing, at) =>
      this.database.query(REKEY, listingRow(listing), rows[at]?.summary, lacking.keys),
    );
    return false;
  }
}
