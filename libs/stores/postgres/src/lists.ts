import { createHash } from 'node:crypto';
import type { RunSummary } from '@pawl/kernel';
import {
  INCIDENT_LABEL,
  labelsOfQuery,
  labelsOfRun,
  pageOf,
  placeOf,
  type Label,
  type LabelField,
  type Lists,
  type Listing,
  type Page,
  type RunQuery,
  type TaskQuery,
} from '@pawl/ports';
import type { Database } from './database.ts';

const { MIN_SAFE_INTEGER: EARLIEST, MAX_SAFE_INTEGER: LATEST } = Number;

/** The labels that these tables store under another name than their own. */
const STORED_NAMES: Partial<Record<LabelField, string>> = {
  name: 'ref',
  conversation: 'conversationId',
  starter: 'startedBy',
};

/**
 * The `WITH` clauses that store a listing, for a statement whose earlier clause `appended` has a row if the entry was
 * appended. `row` is the SQL of the parameter that holds the result of `listingRow`, or null.
 */
export const listingClauses = (row: string): string => `
  listing AS (
    SELECT given.* FROM appended,
      json_to_record(${row}) AS given (id text, time bigint, labels text[], summary text, tasks json)
    WHERE ${row} IS NOT NULL
  ),
  listed AS (
    INSERT INTO pawl.runs SELECT id, time, labels, summary FROM listing
    ON CONFLICT (id) DO UPDATE SET labels = excluded.labels, summary = excluded.summary
  ),
  open AS (
    SELECT task.id, listing.id AS run_id, task.time, task.labels
    FROM listing, json_to_recordset(tasks) AS task (id text, time bigint, labels text[])
  ),
  opened AS (INSERT INTO pawl.tasks SELECT * FROM open ON CONFLICT (id) DO UPDATE SET labels = excluded.labels),
  closed AS (DELETE FROM pawl.tasks WHERE run_id = (SELECT id FROM listing) AND id NOT IN (SELECT id FROM open))`;

export function listingRow({ run, tasks, watches = [] }: Listing): string {
  return JSON.stringify({
    id: run.id,
    time: Date.parse(run.createdAt),
    labels: [...labelsOfRun(run).map(hashLabel), ...watches.map(hashWatch)],
    summary: JSON.stringify(run),
    tasks: tasks.map((task) => ({
      id: task.id,
      time: Date.parse(task.createdAt),
      labels: task.groups.map(hashGroup),
    })),
  });
}

/** The lists. An entry and its listing are one statement, so they need no indexer and are never behind. */
export class PostgresLists implements Lists {
  constructor(private readonly database: Database) {}

  async runs(query: RunQuery): Promise<Page<RunSummary>> {
    const { limit, cursor, since = EARLIEST, until = LATEST } = query;
    const end = cursor === undefined ? { time: LATEST, id: '' } : placeOf('runs', cursor);
    const rows = await this.database.query<{ time: number; id: string; summary: string }>(
      `SELECT created_at::float8 AS time, id, summary FROM pawl.runs
       WHERE labels @> $1 AND created_at >= $2 AND created_at < $3 AND (created_at, id) < ($4, $5)
       ORDER BY created_at DESC, id DESC LIMIT $6`,
      labelsOfQuery(query).map(hashLabel),
      ...[since, until, end.time, end.id, limit + 1],
    );
    return pageOf('runs', rows, limit, ({ summary }) => JSON.parse(summary) as RunSummary);
  }

  async tasks({ groups, limit, cursor, since = EARLIEST, until = LATEST }: TaskQuery): Promise<Page<string>> {
    const start = cursor === undefined ? { time: EARLIEST, id: '' } : placeOf('tasks', cursor);
    const rows = await this.database.query<{ time: number; id: string }>(
      `SELECT created_at::float8 AS time, id FROM pawl.tasks
       WHERE ($1::text[] IS NULL OR labels && $1) AND created_at >= $2 AND created_at < $3 AND (created_at, id) > ($4, $5)
       ORDER BY created_at, id LIMIT $6`,
      groups?.map(hashGroup),
      ...[since, until, start.time, start.id, limit + 1],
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
      `SELECT (SELECT count(*)::int FROM pawl.tasks) AS tasks, count(*)::int AS incidents
       FROM pawl.runs WHERE labels @> $1`,
      [hashLabel(INCIDENT_LABEL)],
    );
    return counts;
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
