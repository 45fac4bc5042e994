import { DBOS } from '@dbos-inc/dbos-sdk';
import type { DbosCore } from './core.ts';
import { workflowIdOf } from './names.ts';

/**
 * Which runs' workflows are this process's. DBOS writes its executor's id on a workflow that it takes from the queue,
 * and an application's replicas all have the id `local` by default. That id must stay, since the application's own
 * workflows are recovered by it. So each run's workflow is given the id of its process in place of it.
 */
export class Ownership {
  constructor(
    private readonly core: Pick<DbosCore, 'database' | 'dbos'>,
    private readonly executorId: string,
  ) {}

  /** Puts a workflow that DBOS has just handed over in this process's name. False if another has taken it since. */
  async adopt(runId: string): Promise<boolean> {
    const { executorId } = this;
    return DBOS.executorID === executorId || this.rename(runId, executorId, [DBOS.executorID, executorId]);
  }

  /** Undoes `adopt` for a workflow that DBOS says is another execution's, so that it is taken over. */
  async disown(runId: string): Promise<void> {
    if (DBOS.executorID !== this.executorId) await this.rename(runId, DBOS.executorID, [this.executorId]);
  }

  async holds(runId: string): Promise<boolean> {
    const { database, dbos } = this.core;
    const sql = `SELECT FROM ${dbos.workflowTable} WHERE workflow_uuid = $1 AND status = 'PENDING' AND executor_id = $2`;
    return (await database.query(sql, workflowIdOf(runId), this.executorId)).length > 0;
  }

  private async rename(runId: string, to: string, from: string[]): Promise<boolean> {
    const { database, dbos } = this.core;
    // The workflow's next step waits for the disk, and so makes this durable too.
    const renamed = await database.query(
      `UPDATE ${dbos.workflowTable} SET executor_id = $2
       WHERE workflow_uuid = $1 AND status = 'PENDING' AND executor_id = ANY ($3)
       RETURNING set_config('synchronous_commit', 'off', true)`,
      workflowIdOf(runId),
      to,
      from,
    );
    return renamed.length > 0;
  }
}
