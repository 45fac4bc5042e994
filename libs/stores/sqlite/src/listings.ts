import type { RunSummary } from '@pawl/kernel';
import {
  groupFilters,
  INCIDENT_LABEL,
  labelsOfQuery,
  labelsOfRun,
  pageOf,
  placeOf,
  type Delisting,
  type Index,
  type Label,
  type Listing,
  type Page,
  type Place,
  type RunQuery,
  type TaskQuery,
} from '@pawl/ports';
import { promised, type Connection } from './connection.ts';
import type { Writer } from './writer.ts';

/** The inbox that holds every task. No group has this name, because theirs are quoted. */
const EVERY_TASK = '';

/** How far the matches of each filter are counted, to find the rarest. */
const SAMPLE = 1000;

/** What the `incident` column holds for a run that shows one. */
const SHOWN = 'shown';

/** Each label is a column. Each group of them has an index, such as `runs_by_name_status`. */
const LABEL_COLUMNS = ['status', 'name', 'ref', 'code', 'conversation', 'starter', 'incident'] as const;

const INSERT_RUN = `INSERT INTO runs (id, created_at, summary, ${LABEL_COLUMNS.join(', ')})
  VALUES (?, ?, ?, ${LABEL_COLUMNS.map(() => '?').join(', ')})`;

export class SqliteIndex implements Index {
  constructor(
    private readonly db: Connection,
    private readonly writer: Writer,
  ) {}

  cursor(): Promise<string> {
    return promised(() => this.db.all<{ cursor: string }>('SELECT cursor FROM listed')[0]?.cursor ?? '');
  }

  apply(from: string, to: string, changes: readonly (Listing | Delisting)[]): Promise<void> {
    return this.writer.write(() => {
      if (this.db.run('UPDATE listed SET cursor = ? WHERE cursor = ?', to, from).changes === 0) return;
      const latest = new Map(changes.map((each) => ['run' in each ? each.run.id : each.expired, each]));
      for (const [id, change] of latest) {
        this.db.run('DELETE FROM runs WHERE id = ?', id);
        this.db.run('DELETE FROM tasks WHERE run_id = ?', id);
        this.db.run('DELETE FROM watches WHERE run_id = ?', id);
        if ('expired' in change) continue;
        this.putRun(change.run);
        this.putTasks(change);
        this.putWatches(change);
      }
    });
  }

  runs(query: RunQuery): Promise<Page<RunSummary>> {
    return promised(() => {
      const filters = labelsOfQuery(query);
      const end = endOf(query);
      const rows = this.db.all<Place & { summary: string }>(
        `SELECT created_at AS time, id, summary FROM runs INDEXED BY runs_by_${this.rarest(filters)}
         WHERE ${filters.map(({ field }) => `${field} = ? AND`).join(' ')}
           created_at >= ? AND (created_at, id) < (?, ?)
         ORDER BY created_at DESC, id DESC LIMIT ?`,
        ...filters.map(columnValueOf),
        query.since ?? Number.MIN_SAFE_INTEGER,
        end.time,
        end.id,
        query.limit + 1,
      );
      return pageOf('runs', rows, query.limit, ({ summary }) => JSON.parse(summary) as RunSummary);
    });
  }

  tasks({ groups, since, until, cursor, limit }: TaskQuery): Promise<Page<string>> {
    return promised(() => {
      const start = startOf(since, cursor);
      // Each inbox gives its own first page, so the cost does not grow with the number of open tasks.
      const found = (groups?.map(quoted) ?? [EVERY_TASK]).flatMap((inbox) =>
        this.db.all<Place>(
          `SELECT created_at AS time, id FROM tasks WHERE inbox = ? AND (created_at, id) > (?, ?) AND created_at < ?
           ORDER BY created_at, id LIMIT ?`,
          inbox,
          start.time,
          start.id,
          until ?? Number.MAX_SAFE_INTEGER,
          limit + 1,
        ),
      );
      const rows = [...new Map(found.map((row) => [row.id, row])).values()].sort(
        (a, b) => a.time - b.time || (a.id < b.id ? -1 : 1),
      );
      return pageOf('tasks', rows, limit, ({ id }) => id);
    });
  }

  watchers(key: string): Promise<string[]> {
    const sql = 'SELECT run_id AS id FROM watches WHERE key = ? ORDER BY created_at, run_id';
    return promised(() => this.db.all<{ id: string }>(sql, quoted(key)).map(({ id }) => id));
  }

  counts(): Promise<{ tasks: number; incidents: number }> {
    return promised(() => ({
      tasks: this.db.number('SELECT count(*) FROM tasks WHERE inbox = ?', EVERY_TASK),
      incidents: this.db.number(
        'SELECT count(*) FROM runs WHERE incident = ?',
        columnValueOf(INCIDENT_LABEL),
      ),
    }));
  }

  /** The file is the broker's to close. */
  close(): Promise<void> {
    return Promise.resolve();
  }

  private putRun(run: RunSummary): void {
    const labels = new Map(labelsOfRun(run).map((label) => [label.field, columnValueOf(label)]));
    const columns = LABEL_COLUMNS.map((field) => labels.get(field) ?? null);
    this.db.run(INSERT_RUN, run.id, Date.parse(run.createdAt), JSON.stringify(run), ...columns);
  }

  private putTasks({ run, tasks }: Listing): void {
    for (const { id, groups, createdAt } of tasks) {
      for (const inbox of new Set([EVERY_TASK, ...groups.map(quoted)])) {
        this.db.run(
          'INSERT INTO tasks (inbox, created_at, id, run_id) VALUES (?, ?, ?, ?)',
          inbox,
          Date.parse(createdAt),
          id,
          run.id,
        );
      }
    }
  }

  private putWatches({ run, watches }: Listing): void {
    for (const key of new Set(watches)) {
      this.db.run('INSERT INTO watches VALUES (?, ?, ?)', quoted(key), Date.parse(run.createdAt), run.id);
    }
  }

  /** SQLite keeps no counts by value, so left alone it might walk every waiting run to find one conversation. */
  private rarest(filters: readonly Label[]): string {
    const groups = groupFilters(filters);
    const counted = groups.map((group) => ({
      index: group.map(({ field }) => field).join('_'),
      count: groups.length > 1 ? this.sample(group) : 0,
    }));
    return counted.sort((a, b) => a.count - b.count)[0]?.index ?? 'time';
  }

  private sample(filters: readonly Label[]): number {
    const matches = filters.map(({ field }) => `${field} = ?`).join(' AND ');
    return this.db.number(
      `SELECT count(*) FROM (SELECT 1 FROM runs WHERE ${matches} LIMIT ${SAMPLE})`,
      ...filters.map(columnValueOf),
    );
  }
}

function columnValueOf({ value }: Label): string {
  return quoted(value === true ? SHOWN : value);
}

/** The place that every run of the page comes before. */
function endOf({ cursor, until = Number.MAX_SAFE_INTEGER }: RunQuery): Place {
  const place = cursor === undefined ? undefined : placeOf('runs', cursor);
  return place && place.time < until ? place : { time: until, id: '' };
}

/** The place that every task of the page comes after. */
function startOf(since = Number.MIN_SAFE_INTEGER, cursor?: string): Place {
  const place = cursor === undefined ? undefined : placeOf('tasks', cursor);
  return place && place.time >= since ? place : { time: since, id: '' };
}

/** As JSON, text keeps its NULs and its halves of surrogate pairs. */
function quoted(text: string): string {
  return JSON.stringify(text);
}
