import { createHash } from 'node:crypto';
import type { RunSummary } from '@pawl/kernel';
import {
  groupFilters,
  groupLabels,
  INCIDENT_LABEL,
  labelsOfQuery,
  labelsOfRun,
  pageOf,
  placeOf,
  searchLists,
  USAGE_FIGURES,
  usageTotalsOf,
  type Label,
  type LabelField,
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

const { MIN_SAFE_INTEGER: EARLIEST, MAX_SAFE_INTEGER: LATEST } = Number;

/** The labels that these tables store under another name than their own. */
const STORED_NAMES: Partial<Record<LabelField, string>> = {
  name: 'ref',
  conversation: 'conversationId',
  starter: 'startedBy',
};

/** How far the runs of each search key are counted, to find the rarest. */
const SAMPLE = 1000;
/** It leaves most of the pool to the runs. */
const REKEYS_AT_ONCE = 4;
/** The label of a personal task. No hash is this short. */
const PERSONAL = 'personal';

const ROW_TYPE =
  'id text, time bigint, labels text[], summary text, search_keys text, lists text[], usage jsonb';

const RUNS_BY_LABELS = `
  SELECT created_at::float8 AS time, id, summary FROM pawl.runs
  WHERE labels @> $1 AND created_at >= $2 AND created_at < $3 AND (created_at, id) < ($4, $5)
  ORDER BY created_at DESC, id DESC LIMIT $6`;

/** Walks the shortest of the lists `$7` backwards. `OFFSET 0` keeps the planner from beginning with the runs. */
const RUNS_BY_LIST = `
  SELECT created_at::float8 AS time, id, summary FROM pawl.run_lists AS listed,
    LATERAL (SELECT summary, labels FROM pawl.runs WHERE id = listed.id OFFSET 0) AS run
  WHERE list = (
      SELECT name FROM unnest($7::text[]) AS name ORDER BY CASE WHEN cardinality($7) > 1 THEN (
        SELECT count(*) FROM (SELECT FROM pawl.run_lists WHERE list = name ORDER BY created_at LIMIT ${SAMPLE}) AS sample
      ) END LIMIT 1
    )
    AND labels @> $1 AND created_at >= $2 AND created_at < $3 AND (created_at, id) < ($4, $5)
  ORDER BY created_at DESC, id DESC LIMIT $6`;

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
    search_keys = given.search_keys, lists = given.lists, usage = given.usage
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
    INSERT INTO pawl.runs SELECT id, time, labels, summary, search_keys, lists, usage FROM listing
    ON CONFLICT (id) DO UPDATE SET labels = excluded.labels, summary = excluded.summary,
      search_keys = excluded.search_keys, lists = excluded.lists, usage = excluded.usage
  ),
  open AS (
    SELECT task.id, listing.id AS run_id, task.time, task.labels
    FROM listing, json_to_recordset(tasks) AS task (id text, time bigint, labels text[])
  ),
  opened AS (INSERT INTO pawl.tasks SELECT * FROM open ON CONFLICT (id) DO UPDATE SET labels = excluded.labels),
  closed AS (DELETE FROM pawl.tasks WHERE run_id = (SELECT id FROM listing) AND id NOT IN (SELECT id FROM open))`;

export function listingRow(listing: Listing): string {
  const { run, tasks, watches = [], searchKeys = [] } = listing;
  const labels = labelsOfRun(run);
  return JSON.stringify({
    id: run.id,
    time: Date.parse(run.createdAt),
    labels: [...labels.map(hashLabel), ...watches.map(hashWatch)],
    summary: JSON.stringify(run),
    search_keys: JSON.stringify(searchKeys),
    lists: searchLists(groupLabels(labels)),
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
    const end = cursor === undefined ? { time: LATEST, id: '' } : placeOf('runs', cursor);
    const filters = labelsOfQuery(query);
    // A conversation has few runs, so its label leads to them sooner than a search key's list.
    const lists = query.conversationId === undefined ? searchLists(groupFilters(filters)) : [];
    const rows = await this.database.query<{ time: number; id: string; summary: string }>(
      lists.length > 0 ? RUNS_BY_LIST : RUNS_BY_LABELS,
      filters.map(hashLabel),
      ...[since, until, end.time, end.id, limit + 1],
      ...(lists.length > 0 ? [lists] : []),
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
    const sql = 'SELECT id FROM pawl.runs WHERE labels @> $1 ORDER BY created_at, id';
    return (await this.database.query<{ id: string }>(sql, [hashWatch(watch)])).map(({ id }) => id);
  }

  async counts(): Promise<{ tasks: number; incidents: number }> {
    const [counts = { tasks: 0, incidents: 0 }] = await this.database.query<{
      tasks: number;
      incidents: number;
    }>(
      `SELECT (SELECT count(*)::int FROM pawl.tasks WHERE NOT labels @> '{${PERSONAL}}') AS tasks,
         count(*)::int AS incidents
       FROM pawl.runs WHERE labels @> $1`,
      [hashLabel(INCIDENT_LABEL)],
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

function hashLabel({ field, value }: Label): string {
  return hash(STORED_NAMES[field] ?? field, value);
}

function hashWatch(key: string): string {
  return hash('watch', key);
}

function hashGroup(group: string): string {
  return hash('group', group);
}

/** Labels are stored hashed, because a value may hold a NUL, or be longer than an index allows. */
function hash(name: string, value: Label['value']): string {
  return createHash('sha256')
    .update(JSON.stringify([name, value]))
    .digest('base64url');
}
