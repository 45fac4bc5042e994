import { AsyncLocalStorage } from 'node:async_hooks';
import type { Dispatch, Head, Journal, QueueName, Tail } from '@pawl/ports';
import { skimEntry } from '@pawl/protocol';
import { QUEUE, TOPIC, WORKFLOW, workflowIdOf } from '../names.ts';
import { notOffered } from '../refusals.ts';
import type { Database } from './database.ts';
import { listingClauses, listingRow } from './listings.ts';

/** A job that an entry leaves to its run's workflow. It is stored, and its body is in base64. */
export interface Errand {
  readonly queue: QueueName;
  readonly key: string;
  readonly body: string;
}

const RUN = 'run.';

const APPEND = `
  WITH appended AS (INSERT INTO pawl.entries VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1),
  ${listingClauses('$5::json')}`;

/**
 * Logs in a table. A run's entry is stored with its errands. The same statement makes sure that the run has a
 * workflow and wakes that, so no crash can leave an entry that nobody acts on.
 */
export class PostgresJournal implements Journal {
  /** The version of the application that is to run new workflows. By default, its latest. */
  applicationVersion?: string;
  private readonly awake = new AsyncLocalStorage<string>();
  private readonly appendAndWake: string;

  /** `dispatch` gets what is not left to a workflow, once its entry is in. */
  constructor(
    private readonly database: Database,
    private readonly dispatch: (dispatches: readonly Dispatch[]) => Promise<void>,
  ) {
    const workflow = `${database.dbos}.enqueue_workflow(
      '${WORKFLOW}', '${QUEUE}', ARRAY[to_json($6::text)], workflow_id => $7, app_version => $8)`;
    this.appendAndWake = `${APPEND} SELECT ${database.dbos}.send_message(${workflow}, '{}', '${TOPIC}') FROM appended`;
  }

  /** For a run's own workflow, which reads the errands when `work` is done and so needs no waking. */
  asWorkflowOf<T>(runId: string, work: () => Promise<T>): Promise<T> {
    return this.awake.run(runId, work);
  }

  /** The errands of a run's entries after one position, up to another. */
  async errands(runId: string, after: number): Promise<{ position: number; errands: Errand[] }> {
    const rows = await this.database.query<{ position: number; errands: string }>(
      'SELECT position, errands FROM pawl.entries WHERE log = $1 AND position > $2 ORDER BY position',
      RUN + runId,
      after,
    );
    return {
      position: rows.at(-1)?.position ?? after,
      errands: rows.flatMap(({ errands }) => JSON.parse(errands) as Errand[]),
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
    const runId = log.startsWith(RUN) ? log.slice(RUN.length) : undefined;
    const errands = runId === undefined ? [] : dispatches.flatMap(errandOf);
    const { listing } = skimEntry(entry);
    const head = headAt(after.position + 1);
    const row = [log, head.position, entry, JSON.stringify(errands), listing && listingRow(listing)];

    const appended =
      runId === undefined || runId === this.awake.getStore()
        ? await this.database.query(`${APPEND} SELECT 1 FROM appended`, ...row)
        : await this.database.query(
            this.appendAndWake,
            ...row,
            runId,
            workflowIdOf(runId),
            this.applicationVersion,
          );
    if (appended.length === 0) return undefined;
    await this.dispatch(
      runId === undefined ? dispatches : dispatches.filter(({ kind }) => kind === 'signal'),
    );
    return head;
  }

  /** The lists are written with the entries, so their indexer has nothing to follow. */
  follow(cursor: number): ReturnType<Journal['follow']> {
    return Promise.resolve({ entries: [], cursor, done: true });
  }

  lookUp = noRetention;
  retire = noRetention;
  erase = noRetention;
  trim = noRetention;
  forget = noRetention;
}

function noRetention(): Promise<never> {
  return Promise.reject(notOffered('retention'));
}

/** No log ever begins again, so an entry's position is a number that is never used twice. */
function headAt(position: number): Head {
  return { position, sequence: position };
}

/** A workflow reads its timers from the run's state, and no call waits in a queue to be recalled. */
function errandOf(dispatch: Dispatch): Errand[] {
  if (dispatch.kind !== 'job') return [];
  return [{ queue: dispatch.queue, key: dispatch.key, body: Buffer.from(dispatch.body).toString('base64') }];
}
