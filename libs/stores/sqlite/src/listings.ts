import type { RunSummary } from '@pawl/kernel';
import {
  groupFilters,
  groupLabels,
  INCIDENT_LABEL,
  hasNamedList,
  labelsOfQuery,
  labelsOfRun,
  listName,
  pageOf,
  placeOf,
  searchLists,
  usageTotalsOf,
  type Delisting,
  type Index,
  type Label,
  type Listing,
  type Lists,
  type Page,
  type Place,
  type RunQuery,
  type TaskQuery,
  type UsageRange,
  type UsageTotal,
} from '@pawl/ports';
import { promised, type Connection } from './connection.ts';
import { countUsage, readUsage } from './usage-totals.ts';
import type { Writer } from './writer.ts';

/** The inbox that holds every task. No group has this name, because theirs are quoted. */
const EVERY_TASK = '';

/** How far the matches of each filter are counted, to find the rarest. */
const SAMPLE = 1000;

/** What the `incident` column holds for a run that shows one. */
const SHOWN = 'shown';

/** Each label but a search key is a column. Each group of them has an index, such as `runs_by_name_status`. */
const LABEL_COLUMNS = ['status', 'name', 'ref', 'code', 'conversation', 'starter', 'incident'] as const;

const INSERT_RUN = `INSERT INTO runs (id, created_at, summary, usage, ${LABEL_COLUMNS.join(', ')})
  VALUES (?, ?, ?, ?, ${LABEL_COLUMNS.map(() => '?').join(', ')})`;

const IS_IN_LIST =
  'EXISTS (SELECT 1 FROM run_lists WHERE list = ? AND created_at = runs.created_at AND id = runs.id)';

export class SqliteIndex implements Index {
  constructor(
    private readonly db: Connection,
    private readonly writer: Writer,
  ) {}

  cursor(): Promise<string> {
    return promised(() => this.cursorNow());
  }

  /** Reads are synchronous, so nothing comes between the check and the read. */
  checked(check: (cursor: string) => void): Lists {
    const read = async <Result>(list: () => Promise<Result>): Promise<Result> => {
      check(this.cursorNow());
      return list();
    };
    return {
      runs: (query) => read(() => this.runs(query)),
      tasks: (query) => read(() => this.tasks(query)),
      watchers: (key) => read(() => this.watchers(key)),
      counts: () => read(() => this.counts()),
      usage: (range) => read(() => this.usage(range)),
    };
  }

  apply(from: string, to: string, changes: readonly (Listing | Delisting)[]): Promise<void> {
    return this.writer.write(() => {
      if (this.db.run('UPDATE listed SET cursor = ? WHERE cursor = ?', to, from).changes === 0) return;
      const latest = new Map(changes.map((each) => ['run' in each ? each.run.id : each.expired, each]));
      for (const [id, change] of latest) {
        this.removeRun(id);
        this.db.run('DELETE FROM tasks WHERE run_id = ?', id);
        this.db.run('DELETE FROM watches WHERE run_id = ?', id);
        if ('expired' in change) continue;
        this.putRun(change);
        this.putTasks(change);
        this.putWatches(change);
      }
    });
  }

  runs(query: RunQuery): Promise<Page<RunSummary>> {
    return promised(() => {
      const filters = labelsOfQuery(query);
      const end = endOf(query);
      const rarest = this.rarest(filters);
      const lists = searchLists([rarest]);
      const [walked, source] =
        lists.length > 0
          ? ['listed', 'run_lists AS listed CROSS JOIN runs ON runs.id = listed.id WHERE listed.list = ? AND']
          : ['runs', `runs INDEXED BY runs_by_${rarest.map(({ field }) => field).join('_') || 'time'} WHERE`];
      const rows = this.db.all<Place & { summary: string }>(
        `SELECT runs.created_at AS time, runs.id, summary FROM ${source}
           ${filters.map((label) => `${hasNamedList(label) ? IS_IN_LIST : `${label.field} = ?`} AND`).join(' ')}
           ${walked}.created_at >= ? AND (${walked}.created_at, ${walked}.id) < (?, ?)
         ORDER BY ${walked}.created_at DESC, ${walked}.id DESC LIMIT ?`,
        ...lists,
        ...filters.map((label) => (hasNamedList(label) ? listName([label]) : columnValueOf(label))),
        query.since ?? Number.MIN_SAFE_INTEGER,
        end.time,
        end.id,
        query.limit + 1,
      );
      return pageOf('runs', rows, query.limit, ({ summary }) => JSON.parse(summary) as RunSummary);
    });
  }

  tasks({ groups, ownGroup, since, until, cursor, limit }: TaskQuery): Promise<Page<string>> {
    return promised(() => {
      const start = startOf(since, cursor);
      const own = ownGroup === undefined ? [] : [quoted(ownGroup)];
      // Each inbox gives its own first page, so the cost does not grow with the number of open tasks.
      const found = [...(groups?.map(quoted) ?? [EVERY_TASK]), ...own].flatMap((inbox) =>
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

  usage(range: UsageRange): Promise<UsageTotal[]> {
    return promised(() => readUsage(this.db, range));
  }

  /** The file is the broker's to close. */
  close(): Promise<void> {
    return Promise.resolve();
  }

  private cursorNow(): string {
    return this.db.all<{ cursor: string }>('SELECT cursor FROM listed')[0]?.cursor ?? '';
  }

  private removeRun(id: string): void {
    const [run] = this.db.all<{ usage: string | null }>('DELETE FROM runs WHERE id = ? RETURNING usage', id);
    if (!run) return;
    this.db.run('DELETE FROM run_lists WHERE id = ?', id);
    if (run.usage !== null) countUsage(this.db, JSON.parse(run.usage) as UsageTotal[], -1);
  }

  private putRun(listing: Listing): void {
    const { run } = listing;
    const [labels, shares, time] = [labelsOfRun(run), usageTotalsOf(listing), Date.parse(run.createdAt)];
    const values = new Map(labels.map((label) => [label.field, columnValueOf(label)]));
    const columns = LABEL_COLUMNS.map((field) => values.get(field) ?? null);
    const usage = shares.length > 0 ? JSON.stringify(shares) : null;
    this.db.run(INSERT_RUN, run.id, time, JSON.stringify(run), usage, ...columns);
    for (const list of searchLists(groupLabels(labels)))
      this.db.run('INSERT INTO run_lists VALUES (?, ?, ?)', list, time, run.id);
    countUsage(this.db, shares, 1);
  }

  private putTasks({ run, tasks }: Listing): void {
    for (const { id, groups, createdAt, personal } of tasks) {
      for (const inbox of new Set([...(personal ? [] : [EVERY_TASK]), ...groups.map(quoted)])) {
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
  private rarest(filters: readonly Label[]): readonly Label[] {
    const groups = groupFilters(filters);
    const counted = groups.map((group) => ({ group, count: groups.length > 1 ? this.sample(group) : 0 }));
    return counted.sort((a, b) => a.count - b.count)[0]?.group ?? [];
  }

  private sample(group: readonly Label[]): number {
    const [rows, values] = group.some(hasNamedList)
      ? ['run_lists WHERE list = ?', [listName(group)]]
      : [`runs WHERE ${group.map(({ field }) => `${field} = ?`).join(' AND ')}`, group.map(columnValueOf)];
    return this.db.number(`SELECT count(*) FROM (SELECT 1 FROM ${rows} LIMIT ${SAMPLE})`, ...values);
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
