import { DBOS } from '@dbos-inc/dbos-sdk';
import { repeatUntilAborted, sleep } from '@pawl/ports';
import { Session } from '@pawl/postgres';
import type { DbosCore } from './core.ts';
import { EXECUTOR_ID_PATTERN, RUNNER_CONNECTION, QUEUE, WORKFLOW } from './names.ts';

const LONGEST_CHECK_INTERVAL_MS = 2000;

const lockOf = (executor: string, version: string): string =>
  `hashtextextended(json_build_array('pawl', ${executor}, ${version})::text, 0)`;

/**
 * DBOS recovers a workflow only in the executor and the version of the application that began it. A run's workflow
 * is the same in every version, and must outlive both. So each process holds a lock in its executor's and its
 * version's name, and takes over the runs whose lock nobody holds at two checks in a row. One check could fall
 * between a live process's losing its connection and making it again, as when PostgreSQL restarts.
 *
 * A frozen process keeps its connections. So the lock is a lease: PostgreSQL ends its connection once that is silent.
 */
export class Takeover {
  /** The connection that holds this process's lock. */
  readonly presence: Session;
  private readonly self: readonly [string, string];
  private readonly checkEveryMs: number;
  /** How long a process may be silent. The rest of the lease is for the two checks, and for resuming its runs. */
  private readonly silenceMs: number;
  /** Workflows that are now in this process's name, and that it has yet to resume. No other process will. */
  private claimed: string[] = [];
  /** The locks that nobody held at the last check. The first check acts without a second, so that a restart is quick. */
  private unheld?: string[];

  constructor(
    private readonly core: DbosCore,
    executorId: string,
  ) {
    const leaseMs = core.settings.leaseSeconds * 1000;
    this.checkEveryMs = Math.min(leaseMs / 10, LONGEST_CHECK_INTERVAL_MS);
    this.silenceMs = Math.ceil(leaseMs - 3 * this.checkEveryMs);
    this.self = [executorId, DBOS.applicationVersion];
    this.presence = new Session(core.database, core.log, (client) =>
      client.query(
        // A PostgreSQL before 14 has no such setting.
        `SELECT pg_advisory_lock_shared(${lockOf('$1::text', '$2::text')}), set_config('application_name', $3, false),
           (SELECT set_config(name, $4, false) FROM pg_settings WHERE name = 'idle_session_timeout')`,
        [...this.self, RUNNER_CONNECTION, this.silenceMs],
      ),
    );
  }

  /** Renews the lease until the signal aborts. A connection that fails is made again by its session. */
  async keepRenewing(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.presence.client?.query('SELECT').catch(() => undefined);
      await sleep(this.core.clock, this.checkEveryMs, signal);
    }
  }

  async keepChecking(signal: AbortSignal): Promise<void> {
    const onFailure = { failure: 'Cannot take over runs.', retryMs: this.checkEveryMs };
    await repeatUntilAborted(this.core, signal, onFailure, async () => {
      const { unheld } = this;
      this.unheld = [];
      if (this.presence.client) {
        await this.takeOverOrphans(unheld);
        await this.core.dbos.endSilentTransactions(this.silenceMs);
      }
      await sleep(this.core.clock, this.checkEveryMs, signal);
    });
  }

  /**
   * A workflow that still has its application's executor id is about to be adopted, and is left alone for as long as a
   * process may be silent. One that a frozen process has locked is left for a later check.
   */
  private async takeOverOrphans(unheldBefore: string[] | undefined): Promise<void> {
    const { database, dbos } = this.core;
    const workflows = dbos.workflowTable;
    const [found] = await database.query<{ ids: string[]; unheld: string[] }>(
      `WITH owners AS MATERIALIZED (
         SELECT DISTINCT executor_id, application_version, ${lockOf('executor_id', 'application_version')} AS lock
         FROM ${workflows}
         WHERE status = 'PENDING' AND name = '${WORKFLOW}' AND (executor_id, application_version) <> ($1, $2)
       ),
       unheld AS MATERIALIZED (SELECT * FROM owners WHERE pg_try_advisory_xact_lock(lock)),
       gone AS (SELECT executor_id, application_version FROM unheld WHERE $3::bigint[] IS NULL OR lock = ANY ($3)),
       queued AS (
         UPDATE ${workflows} SET application_version = $2 WHERE workflow_uuid IN (
           SELECT workflow_uuid FROM ${workflows}
           WHERE status = 'ENQUEUED' AND name = '${WORKFLOW}' AND application_version IS DISTINCT FROM $2
           FOR NO KEY UPDATE SKIP LOCKED
         )
       ),
       taken AS (
         UPDATE ${workflows} SET executor_id = $1, application_version = $2 WHERE workflow_uuid IN (
           SELECT workflow_uuid FROM ${workflows}
           WHERE status = 'PENDING' AND name = '${WORKFLOW}' AND (executor_id, application_version) IN (TABLE gone)
             AND (executor_id ~ '${EXECUTOR_ID_PATTERN}' OR updated_at < extract(epoch FROM now()) * 1000 - $4)
           FOR NO KEY UPDATE SKIP LOCKED
         )
         RETURNING workflow_uuid
       )
       SELECT array(TABLE taken) AS ids, array(SELECT lock::text FROM unheld) AS unheld`,
      ...this.self,
      unheldBefore,
      this.silenceMs,
    );
    this.unheld = found?.unheld ?? [];
    this.claimed = [...this.claimed, ...(found?.ids ?? [])];
    if (this.claimed.length > 0) await DBOS.resumeWorkflows(this.claimed, { queueName: QUEUE });
    this.claimed = [];
  }
}
