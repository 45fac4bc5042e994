import { PawlError } from '@pawl/kernel';
import type { Database, Waker } from '@pawl/postgres';
import pg from 'pg';
import { QUEUE, TOPIC, WORKFLOW, workflowIdOf } from './names.ts';

/** DBOS's own schema in the database. Pawl calls its SQL functions, so that it can reach a workflow from any process. */
export class DbosSchema implements Waker {
  /** The version of the application that is to run new workflows. By default, its latest. */
  applicationVersion?: string;
  /** DBOS's table of workflows, quoted for SQL. */
  readonly workflowTable: string;
  private readonly quoted: string;

  constructor(
    private readonly database: Database,
    private readonly name = 'dbos',
  ) {
    this.quoted = pg.escapeIdentifier(name);
    this.workflowTable = `${this.quoted}.workflow_status`;
  }

  wakeSql(runId: string): string {
    const { quoted, applicationVersion } = this;
    const version = applicationVersion === undefined ? 'NULL' : pg.escapeLiteral(applicationVersion);
    const workflow = `${quoted}.enqueue_workflow('${WORKFLOW}', '${QUEUE}', ARRAY[to_json(${runId})],
      workflow_id => '${workflowIdOf('')}' || ${runId}, app_version => ${version})`;
    return `${quoted}.send_message(${workflow}, '{}', '${TOPIC}')`;
  }

  /** Tells a run's workflow that a call has ended. Recovery reports each call again, and the message's id drops the copy. */
  async sendCallEnded(runId: string, key: string): Promise<void> {
    const sql = `SELECT ${this.quoted}.send_message($1, $2, '${TOPIC}', $3)`;
    await this.database.query(sql, workflowIdOf(runId), JSON.stringify({ ended: key }), workflowIdOf(key));
  }

  /**
   * Ends the connections of DBOS that hold locks in its schema and have been silent for this long. DBOS never waits
   * inside a transaction, so their process is frozen, and the rows that it locked would hold up their runs.
   */
  async endSilentTransactions(silentMs: number): Promise<void> {
    await this.database.query(
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity AS activity
       WHERE datname = current_database() AND usename = current_user AND starts_with(application_name, 'dbos_transact')
         AND state = 'idle in transaction' AND state_change < now() - $1 * interval '1 millisecond'
         AND EXISTS (
           SELECT FROM pg_locks JOIN pg_class ON pg_class.oid = relation
           WHERE pid = activity.pid AND relnamespace = $2::regnamespace
         )`,
      silentMs,
      this.quoted,
    );
  }

  /** Records that the runs' workflows are in this schema. With two such schemas, a run would have two workflows. */
  async claimRuns(): Promise<void> {
    const [host] = await this.database.query<{ name: string }>(
      'INSERT INTO pawl.host (dbos_schema) VALUES ($1) ON CONFLICT (one) DO UPDATE SET one = true RETURNING dbos_schema AS name',
      this.name,
    );
    if (!host || host.name === this.name) return;
    throw new PawlError(
      'INVALID_CONFIG',
      `The runs in this database belong to the DBOS of the schema "${host.name}", not "${this.name}". Use that schema, or another database.`,
    );
  }
}
