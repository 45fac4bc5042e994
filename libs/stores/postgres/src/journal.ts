import { AsyncLocalStorage } from 'node:async_hooks';
import type { Dispatch, Head, JobDispatch, Journal, QueueName, Signals, Tail } from '@pawl/ports';
import { runNamedBy, skimEntry } from '@pawl/protocol';
import type { Database } from './database.ts';
import { listingClauses, listingRow } from './lists.ts';

/** A job as it is stored with the entry that set it going. Its body is in base64. */
export interface OutboxRow {
  readonly queue: QueueName;
  readonly key: string;
  readonly body: string;
}

/** How the journal tells a run's workflow that there is work for it. */
export interface Waker {
  /** An SQL expression that wakes the workflow, and creates it if need be. `runId` is the SQL of the run's id. */
  wakeSql(runId: string): string;
}

const RUN_PREFIX = 'run.';

/** The primary key turns down a position that is taken, and the condition one that would leave a gap. */
const APPEND = `
  WITH appended AS (
    INSERT INTO pawl.entries SELECT $1::text, $2::integer, $3::bytea, $4::text
    WHERE $2 = 1 OR EXISTS (SELECT FROM pawl.entries WHERE log = $1 AND position = $2 - 1)
    ON CONFLICT DO NOTHING RETURNING 1
  ),
  ${listingClauses('$5::json')}`;

/**
 * Logs in a table. One statement stores an entry with its jobs and its listing, and wakes the workflows that have to
 * act on it, so no crash can leave an entry that nobody acts on. Timers and recalls are not stored: a workflow reads
 * its timers from the run's state, and no call waits in a queue.
 */
export class PostgresJournal implements Journal {
  private readonly awakeRun = new AsyncLocalStorage<string>();

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly waker: Waker,
  ) {}

  /** Does work in a run's own workflow. Its commits do not wake that workflow, which must read the outbox afterwards. */
  asWorkflowOf<T>(runId: string, work: () => Promise<T>): Promise<T> {
    return this.awakeRun.run(RUN_PREFIX + runId, work);
  }

  /** The jobs of a run's entries after a position, and the position of its last entry. */
  async readOutbox(runId: string, after: number): Promise<{ position: number; rows: OutboxRow[] }> {
    const entries = await this.database.query<{ position: number; outbox: string }>(
      'SELECT position, errands AS outbox FROM pawl.entries WHERE log = $1 AND position > $2 ORDER BY position',
      RUN_PREFIX + runId,
      after,
    );
    return {
      position: entries.at(-1)?.position ?? after,
      rows: entries.flatMap(({ outbox }) => JSON.parse(outbox) as OutboxRow[]),
    };
  }

  async read(log: string, after: Head, suffices?: (entry: Uint8Array) => boolean): Promise<Tail> {
    const rows = await this.database.query<{ entry: Buffer }>(
      'SELECT entry FROM pawl.entries WHERE log = $1 AND position > $2 ORDER BY position',
      log,
      after.position,
    );
    const entries = rows.map(({ entry }) => entry);
    const first = Math.max(suffices ? entries.findLastIndex(suffices) : 0, 0);
    return { entries: entries.slice(first), head: headAt(after.position + rows.length), restarted: false };
  }

  async commit(
    log: string,
    after: Head,
    entry: Uint8Array,
    dispatches: readonly Dispatch[],
  ): Promise<Head | undefined> {
    const jobs = dispatches.filter((each) => each.kind === 'job');
    const { listing } = skimEntry(entry);
    const head = headAt(after.position + 1);
    const row = [
      log,
      head.position,
      entry,
      JSON.stringify(jobs.map(outboxRowOf)),
      listing && listingRow(listing),
    ];

    const toWake = this.runsToWake(log, jobs);
    // Definitions are published before DBOS has created its schema, so a statement that wakes nobody must not name it.
    const appended = await (toWake.length === 0
      ? this.database.query(`${APPEND} SELECT 1 FROM appended`, ...row)
      : this.database.query(
          `${APPEND} SELECT ${this.waker.wakeSql('run_id')} FROM appended, unnest($6::text[]) AS run_id`,
          ...row,
          toWake,
        ));
    if (appended.length === 0) return undefined;
    await this.signals.dispatch(dispatches.filter((each) => each.kind === 'signal'));
    return head;
  }

  /** A run's jobs are done by its own workflow. A conversation has none, so it wakes the runs that its jobs are for. */
  private runsToWake(log: string, jobs: readonly JobDispatch[]): string[] {
    if (!log.startsWith(RUN_PREFIX)) return jobs.flatMap(({ body }) => runNamedBy(body) ?? []);
    return log === this.awakeRun.getStore() ? [] : [log.slice(RUN_PREFIX.length)];
  }
}

/** No log ever begins again, so an entry's position is a number that is never used twice. */
function headAt(position: number): Head {
  return { position, sequence: position };
}

function outboxRowOf({ queue, key, body }: JobDispatch): OutboxRow {
  return { queue, key, body: Buffer.from(body).toString('base64') };
}
