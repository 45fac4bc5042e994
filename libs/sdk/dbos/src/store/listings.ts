import { createHash } from 'node:crypto';
import type { RunSummary } from '@pawl/kernel';
import {
  pageOf,
  placeOf,
  type Index,
  type Listing,
  type Page,
  type RunQuery,
  type TaskQuery,
} from '@pawl/ports';
import { notOffered } from '../refusals.ts';
import type { Database } from './database.ts';

const { MIN_SAFE_INTEGER: EVER, MAX_SAFE_INTEGER: NEVER } = Number;

/** The parts of a statement that store a listing, given as `listingRow`, if `appended` has a row. */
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
  const { id, status, ref, conversationId, startedBy, error, incident } = run;
  const code = (error ?? incident)?.code;
  return JSON.stringify({
    id,
    time: Date.parse(run.createdAt),
    labels: [
      ...labelsOf({ status, ref, conversationId, startedBy, code, incident: incident && true }),
      ...labelsOf({ ref: ref?.split('@')[0] }),
      ...watches.flatMap((watch) => labelsOf({ watch })),
    ],
    summary: JSON.stringify(run),
    tasks: tasks.map((task) => ({
      id: task.id,
      time: Date.parse(task.createdAt),
      labels: inboxes(task.groups),
    })),
  });
}

/** The lists. An entry and its listing are one statement, so they need no indexer and are never behind. */
export class Listings implements Index {
  constructor(private readonly database: Database) {}

  async runs({
    limit,
    cursor,
    since = EVER,
    until = NEVER,
    ...filters
  }: RunQuery): Promise<Page<RunSummary>> {
    const { status, ref, conversationId, startedBy, code, incident } = filters;
    const end = cursor === undefined ? { time: NEVER, id: '' } : placeOf('runs', cursor);
    const rows = await this.database.query<{ time: number; id: string; summary: string }>(
      `SELECT created_at::float8 AS time, id, summary FROM pawl.runs
       WHERE labels @> $1 AND created_at >= $2 AND created_at < $3 AND (created_at, id) < ($4, $5)
       ORDER BY created_at DESC, id DESC LIMIT $6`,
      labelsOf({ status, ref, conversationId, startedBy, code, incident }),
      ...[since, until, end.time, end.id, limit + 1],
    );
    return pageOf('runs', rows, limit, ({ summary }) => JSON.parse(summary) as RunSummary);
  }

  async tasks({ groups, limit, cursor, since = EVER, until = NEVER }: TaskQuery): Promise<Page<string>> {
    const start = cursor === undefined ? { time: EVER, id: '' } : placeOf('tasks', cursor);
    const rows = await this.database.query<{ time: number; id: string }>(
      `SELECT created_at::float8 AS time, id FROM pawl.tasks
       WHERE ($1::text[] IS NULL OR labels && $1) AND created_at >= $2 AND created_at < $3 AND (created_at, id) > ($4, $5)
       ORDER BY created_at, id LIMIT $6`,
      groups && inboxes(groups),
      ...[since, until, start.time, start.id, limit + 1],
    );
    return pageOf('tasks', rows, limit, ({ id }) => id);
  }

  async watchers(watch: string): Promise<string[]> {
    const sql = 'SELECT id FROM pawl.runs WHERE labels @> $1 ORDER BY created_at, id';
    return (await this.database.query<{ id: string }>(sql, labelsOf({ watch }))).map(({ id }) => id);
  }

  async counts(): Promise<{ tasks: number; incidents: number }> {
    const [counts = { tasks: 0, incidents: 0 }] = await this.database.query<{
      tasks: number;
      incidents: number;
    }>(
      `SELECT (SELECT count(*)::int FROM pawl.tasks) AS tasks, count(*)::int AS incidents
       FROM pawl.runs WHERE labels @> $1`,
      labelsOf({ incident: true }),
    );
    return counts;
  }

  cursor(): Promise<string> {
    return Promise.resolve('');
  }

  apply(): Promise<void> {
    return Promise.reject(notOffered('an index that is rebuilt'));
  }

  /** The database is the broker's to close. */
  close(): Promise<void> {
    return Promise.resolve();
  }
}

function inboxes(groups: readonly string[]): string[] {
  return groups.flatMap((group) => labelsOf({ group }));
}

/** Hashed, because a value may hold a NUL, or be longer than an index allows. */
function labelsOf(fields: Record<string, string | true | undefined>): string[] {
  return Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map((field) => createHash('sha256').update(JSON.stringify(field)).digest('base64url'));
}
